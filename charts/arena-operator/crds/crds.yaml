# Generated from arena_core/resources by `make generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: arenas.arena-operator.dev
  annotations:
    arena-operator.dev/revision: '7'
spec:
  group: arena-operator.dev
  scope: Namespaced
  names:
    kind: Arena
    plural: arenas
    singular: arena
    shortNames:
    - ar
    categories:
    - arena-operator
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
      scale:
        specReplicasPath: .spec.activeSlots
        statusReplicasPath: .status.activeSlots
        labelSelectorPath: .status.selector
    additionalPrinterColumns:
    - name: URL
      type: string
      jsonPath: .spec.url
    - name: Game
      type: string
      jsonPath: .spec.game
    - name: Busy
      type: string
      jsonPath: .status.busy
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Backlog
      type: string
      jsonPath: .status.backlog
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A site to claim matches from and deliver results to.
        required:
        - spec
        properties:
          spec:
            type: object
            description: Where the arena is, and how to serve it.
            required:
            - url
            - secretName
            - game
            properties:
              url:
                type: string
                description: The arena's address, such as `https://aiarena.net`.
                maxLength: 2048
                x-kubernetes-validations:
                - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                  message: write an address that starts with https:// or http://
              secretName:
                type: string
                description: A Secret with one key for each client, whose value is that client's token. Each key
                  is a slot.
                maxLength: 253
                x-kubernetes-validations:
                - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              game:
                type: string
                description: 'The game that this arena''s matches play: a built-in one, or a `Game`.'
                maxLength: 253
                x-kubernetes-validations:
                - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              otherGames:
                type: array
                description: More games to take matches of, from an arena that names each match's game, as ours
                  does.
                maxItems: 64
                items:
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                  - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                    message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              slotsPerToken:
                type: integer
                description: Matches at once for each token. Above 1 needs an arena that allows it, as ours does.
                minimum: 1
                maximum: 1000
              activeSlots:
                type: integer
                description: How many slots claim, as `kubectl scale` sets it. By default, all. The rest end their
                  matches.
                minimum: 0
                maximum: 2147483647
              settings:
                type: object
                description: Changes to the game's settings, for every match of `game`. They outrank a competition's
                  own.
                maxProperties: 64
                additionalProperties:
                  maxLength: 1024
                  x-kubernetes-int-or-string: true
              paused:
                type: boolean
                description: Claim nothing new, as after `arenactl pause`. Matches already claimed are played and
                  delivered.
              polling:
                type: object
                description: How often an idle slot asks for a match.
                properties:
                  minInterval:
                    type: string
                    description: The wait after the first empty or failed claim. It doubles from there.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
                  maxInterval:
                    type: string
                    description: The longest wait between claims.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
              breaker:
                type: object
                description: When claiming stops, to keep a fault of ours from using up the arena's queue.
                properties:
                  failingBots:
                    type: integer
                    description: When this many different bots fail in a row, example bots test the platform. With
                      0 they never do.
                    minimum: 0
                  cooldown:
                    type: string
                    description: How long after a stop the first canary match is played. It doubles up to three
                      times.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
              matchTimeout:
                type: string
                description: How long aiarena.net waits for a result. With our arena, how long a match may wait
                  for its pod.
                maxLength: 20
                x-kubernetes-validations:
                - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                  message: write a duration with its unit, such as 90s, 10m or 1h30m
          status:
            type: object
            description: Whether the arena is being served.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes; -1 until the operator has seen the object.
              conditions:
                type: array
                description: '`Ready`, and while that is false, either `Reconciling` or `Stalled`.'
                maxItems: 8
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                      description: '`Ready`, `Reconciling` or `Stalled`, as kstatus reads them. A Tournament also
                        has `Complete`.'
                    status:
                      type: string
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                    reason:
                      type: string
                      description: The cause, as a stable word.
                    message:
                      type: string
                      description: The cause and the next step, for people.
                    lastTransitionTime:
                      type: string
                      description: When `status` last changed.
                      format: date-time
              slots:
                type: array
                description: What each slot is doing. One that is not active is left out once it holds no match.
                items:
                  type: object
                  required:
                  - name
                  - state
                  properties:
                    name:
                      type: string
                      description: The slot's key in the Secret. A token's further slots add `#2` and so on.
                    state:
                      type: string
                      description: '`Busy` holds a match; `Blocked` cannot claim one.'
                      enum:
                      - Idle
                      - Busy
                      - Paused
                      - Blocked
                    match:
                      type: string
                      description: The `Match` that the slot holds.
                    reason:
                      type: string
                      description: Why the slot is blocked, or what holds it or its match up, as a stable word.
                    message:
                      type: string
                      description: The same for people, with the next step.
              activeSlots:
                type: integer
                description: How many slots may claim.
              selector:
                type: string
                description: Selects the pods of its matches, for an autoscaler.
              backlog:
                type: integer
                description: How many matches of its games wait at the arena for a client. Absent where the arena
                  does not say.
              paused:
                type: boolean
                description: True while `spec.paused` or the annotation `arena-operator.dev/paused` keeps slots
                  from claiming.
              busy:
                type: string
                description: Busy slots out of all, such as `1/2`.
              avoidedNodes:
                type: array
                description: Nodes that get no new matches, because every bot has been failing there.
                items:
                  type: object
                  required:
                  - name
                  - until
                  - message
                  properties:
                    name:
                      type: string
                      description: The node's name.
                    until:
                      type: string
                      description: When it is given another match.
                      format: date-time
                    message:
                      type: string
                      description: Why it is avoided, and how to list its matches.
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
          metadata:
            type: object
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 40
          message: the name is over 40 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: games.arena-operator.dev
  annotations:
    arena-operator.dev/revision: '9'
spec:
  group: arena-operator.dev
  scope: Namespaced
  names:
    kind: Game
    plural: games
    singular: game
    shortNames:
    - gm
    categories:
    - arena-operator
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: How one game is played. One named like a built-in game changes just the fields that it sets.
        required:
        - spec
        properties:
          spec:
            type: object
            description: The engine, images and limits.
            properties:
              link:
                type: string
                description: How the proxy talks to the bots and the engine.
                enum:
                - lines
                - starcraft
              engine:
                type: object
                description: The program that knows the rules.
                properties:
                  image:
                    type: string
                    description: Any image with `python3` 3.9 or later. By default, the operator's own.
                    maxLength: 512
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  command:
                    type: array
                    description: Run in the image's working directory, or on a laptop in the game's folder.
                    maxItems: 64
                    items:
                      type: string
              seats:
                type: object
                description: How many bots play in a match. By default, two.
                properties:
                  min:
                    type: integer
                    description: The fewest seats.
                    minimum: 1
                    maximum: 16
                  max:
                    type: integer
                    description: The most seats.
                    minimum: 1
                    maximum: 16
              botImages:
                type: object
                description: The image for each bot type. By default, the operator's own, and for `command` that
                  of `python`.
                properties:
                  python:
                    type: string
                    maxLength: 512
                    description: The one for `python`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  dotnetcore:
                    type: string
                    maxLength: 512
                    description: The one for `dotnetcore`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  java:
                    type: string
                    maxLength: 512
                    description: The one for `java`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  nodejs:
                    type: string
                    maxLength: 512
                    description: The one for `nodejs`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  cppwin32:
                    type: string
                    maxLength: 512
                    description: The one for `cppwin32`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  cpplinux:
                    type: string
                    maxLength: 512
                    description: The one for `cpplinux`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  command:
                    type: string
                    maxLength: 512
                    description: The one for `command`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  image:
                    type: string
                    maxLength: 512
                    description: The one for `image`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  person:
                    type: string
                    maxLength: 512
                    description: The one for `person`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
                  remote:
                    type: string
                    maxLength: 512
                    description: The one for `remote`.
                    x-kubernetes-validations:
                    - rule: self.matches(r'^\S+$')
                      message: write an image's name, with no spaces
              imagesByBot:
                type: object
                description: An image for each bot that needs its own, by the bot's name. It outranks `botImages`.
                maxProperties: 256
                additionalProperties:
                  type: string
                  maxLength: 512
                  x-kubernetes-validations:
                  - rule: self.matches(r'^\S+$')
                    message: write an image's name, with no spaces
              settings:
                type: object
                description: Every setting that the engine takes, with its default.
                maxProperties: 64
                additionalProperties:
                  maxLength: 1024
                  x-kubernetes-int-or-string: true
              replayExtension:
                type: string
                description: How a replay's file name ends.
                pattern: ^[A-Za-z0-9]{1,16}$
              videoCommand:
                type: array
                description: 'For `arenactl broadcast`: what makes the MP4 `{video}` of the file `{replay}`, in
                  place of a viewer.'
                minItems: 1
                maxItems: 64
                items:
                  type: string
              limits:
                type: object
                description: Time, memory, CPU, disk and log limits.
                properties:
                  bot:
                    type: object
                    description: What each bot may use.
                    properties:
                      memory:
                        type: string
                        description: Memory for all of its processes together. With `unlimited`, none is reserved
                          either.
                        maxLength: 20
                        x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?|unlimited)$')
                          message: write a size such as 512Mi or 2Gi, or unlimited
                      cpu:
                        description: The container's CPU limit. Under `process`, the threads that a confined bot
                          may keep busy.
                        pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                        maxLength: 10
                        x-kubernetes-int-or-string: true
                      cpuRequest:
                        description: The container's CPU request.
                        pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                        maxLength: 10
                        x-kubernetes-int-or-string: true
                      disk:
                        type: string
                        description: Room for its files, `/tmp` and `HOME`.
                        maxLength: 20
                        x-kubernetes-validations:
                        - rule: self.matches(r'^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$')
                          message: write a size such as 512Mi or 2Gi
                      processes:
                        type: integer
                        description: Processes at once.
                        minimum: 1
                      threads:
                        type: integer
                        description: 'Threads at once, in all of its processes. By default 384, or 128 more than
                          a larger `processes`.


                          More than two bots share twice that default.'
                        minimum: 1
                      resources:
                        type: object
                        description: 'What else it gets, such as `nvidia.com/gpu: 1`. With any, a confined bot may
                          use its devices.'
                        maxProperties: 16
                        additionalProperties:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                  engine:
                    type: object
                    description: What the engine may use.
                    properties:
                      memory:
                        type: string
                        description: Memory for all of its processes together. With `unlimited`, none is reserved
                          either.
                        maxLength: 20
                        x-kubernetes-validations:
                        - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?|unlimited)$')
                          message: write a size such as 512Mi or 2Gi, or unlimited
                      cpu:
                        description: The container's CPU limit. Under `process`, the threads that a confined bot
                          may keep busy.
                        pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                        maxLength: 10
                        x-kubernetes-int-or-string: true
                      cpuRequest:
                        description: The container's CPU request.
                        pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                        maxLength: 10
                        x-kubernetes-int-or-string: true
                      disk:
                        type: string
                        description: Room for its files, `/tmp` and `HOME`.
                        maxLength: 20
                        x-kubernetes-validations:
                        - rule: self.matches(r'^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$')
                          message: write a size such as 512Mi or 2Gi
                      processes:
                        type: integer
                        description: Processes at once.
                        minimum: 1
                      threads:
                        type: integer
                        description: 'Threads at once, in all of its processes. By default 384, or 128 more than
                          a larger `processes`.


                          More than two bots share twice that default.'
                        minimum: 1
                      resources:
                        type: object
                        description: 'What else it gets, such as `nvidia.com/gpu: 1`. With any, a confined bot may
                          use its devices.'
                        maxProperties: 16
                        additionalProperties:
                          type: integer
                          minimum: 0
                          maximum: 2147483647
                  startTimeout:
                    type: string
                    description: Time for a pod to start, which includes pulling its images. A wait for room does
                      not count.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
                  matchTimeout:
                    type: string
                    description: Time for the game. The seats' thinking time is a share of it, so no bot can run
                      it out.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
                  questions:
                    type: integer
                    description: The most questions that a seat gets in a `lines` game. Its thinking time grows
                      with each.
                    minimum: 1
                    maximum: 2147483647
                  engineTimeout:
                    type: string
                    description: How long the engine may stay silent when it is its turn to speak.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
                  exitTimeout:
                    type: string
                    description: Time that a bot has after the game to save its Bot Data and exit.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$')
                      message: write a duration with its unit, such as 90s, 10m or 1h30m
                  logSize:
                    type: string
                    description: Size of each log file. A longer one keeps its head and tail.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$')
                      message: write a size such as 512Mi or 2Gi
                  dataSize:
                    type: string
                    description: Unpacked size of new Bot Data. Past it, the old data stays.
                    maxLength: 20
                    x-kubernetes-validations:
                    - rule: self.matches(r'^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$')
                      message: write a size such as 512Mi or 2Gi
                  attempts:
                    type: integer
                    description: How many attempts may fail through the game or the platform before the match does.
                    minimum: 1
                    maximum: 10
                  restarts:
                    type: integer
                    description: How often a bot that crashes in a `lines` game is started again, on its clock.
                      By default never.
                    minimum: 0
                    maximum: 10
                  models:
                    type: object
                    description: What each bot may use of language models, through the model gateway. By default,
                      nothing.
                    properties:
                      tokens:
                        type: integer
                        description: Input and output together, for one attempt. With 0, there are no models.
                        minimum: 0
                        maximum: 2147483647
                      requestsPerMinute:
                        type: integer
                        description: Requests in any 60 seconds.
                        minimum: 1
                        maximum: 6000
                  engineModels:
                    type: object
                    description: What the engine may use of them, such as for a judge. By default, nothing.
                    properties:
                      tokens:
                        type: integer
                        description: Input and output together, for one attempt. With 0, there are no models.
                        minimum: 0
                        maximum: 2147483647
                      requestsPerMinute:
                        type: integer
                        description: Requests in any 60 seconds.
                        minimum: 1
                        maximum: 6000
              isolation:
                type: string
                description: Whether bots are confined. `preferred` applies what the kernel has, and `required`
                  needs it all.
                enum:
                - preferred
                - required
                - 'off'
              podTemplate:
                type: object
                description: Merged into each Job's pod template; containers and the like by name. Kueue's labels
                  go on the Job.
                properties:
                  metadata:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: The pod's `labels` and `annotations`.
                  spec:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    description: Part of a pod's spec. Its containers are `proxy`, `game`, and `bot-1` to `bot-N`.
          status:
            type: object
            description: Whether matches of this game can start, and why not.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes; -1 until the operator has seen the object.
              conditions:
                type: array
                description: '`Ready`, and while that is false, either `Reconciling` or `Stalled`.'
                maxItems: 8
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                      description: '`Ready`, `Reconciling` or `Stalled`, as kstatus reads them. A Tournament also
                        has `Complete`.'
                    status:
                      type: string
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                    reason:
                      type: string
                      description: The cause, as a stable word.
                    message:
                      type: string
                      description: The cause and the next step, for people.
                    lastTransitionTime:
                      type: string
                      description: When `status` last changed.
                      format: date-time
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
          metadata:
            type: object
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 253
          message: the name is over 253 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: matches.arena-operator.dev
  annotations:
    arena-operator.dev/revision: '13'
spec:
  group: arena-operator.dev
  scope: Namespaced
  names:
    kind: Match
    plural: matches
    singular: match
    shortNames:
    - mt
    categories:
    - arena-operator
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Bot-1
      type: string
      jsonPath: .spec.seats[0].name
    - name: Bot-2
      type: string
      jsonPath: .spec.seats[1].name
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Result
      type: string
      jsonPath: .status.verdict.result
    - name: Reason
      type: string
      jsonPath: .status.reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Game
      type: string
      jsonPath: .spec.game
      priority: 1
    - name: Slot
      type: string
      jsonPath: .spec.claim.slot
      priority: 1
    - name: Node
      type: string
      jsonPath: .status.node
      priority: 1
    - name: Delivery
      type: string
      jsonPath: .status.delivery.state
      priority: 1
    - name: Priority
      type: string
      jsonPath: .spec.priority
      priority: 1
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    selectableFields:
    - jsonPath: .status.node
    - jsonPath: .status.phase
    - jsonPath: .status.reason
    - jsonPath: .spec.arena
    - jsonPath: .spec.game
    schema:
      openAPIV3Schema:
        type: object
        description: One game between bots.
        required:
        - spec
        properties:
          spec:
            type: object
            description: What to play. It cannot be changed.
            required:
            - game
            - seats
            x-kubernetes-validations:
            - message: a Match cannot be changed; create another
              rule: self == oldSelf
            - message: a claim needs an arena
              rule: '!has(self.claim) || has(self.arena)'
            - message: a person or a remote bot plays only in a room or a competition of an arena
              rule: has(self.claim) || !self.seats.exists(s, s.?type.orValue('') in ['person', 'remote'])
            - message: arenaBot needs an arena
              rule: has(self.arena) || self.seats.all(s, !has(s.?zip.arenaBot) && !has(s.?data.arenaBot))
            properties:
              game:
                type: string
                description: A built-in game, or a `Game`.
                maxLength: 253
                x-kubernetes-validations:
                - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              seats:
                type: array
                description: The bots, from seat 1 on. The game's `seats` says how many it takes.
                minItems: 1
                maxItems: 16
                items:
                  type: object
                  required:
                  - name
                  x-kubernetes-validations:
                  - message: a seat needs a zip or an image
                    rule: has(self.zip) || has(self.image) || self.?type.orValue('') in ['person', 'remote']
                  properties:
                    name:
                      type: string
                      description: The bot's name. The entry point of every type but `python` is named after it.
                      pattern: ^[^/\\\x00-\x1f]+$
                      maxLength: 100
                    id:
                      type: string
                      description: What opponents know the bot by, in `OPPONENT_ID`. By default, its name.
                      pattern: ^[^\x00-\x1f]*$
                      maxLength: 100
                    type:
                      type: string
                      description: 'How the bot is started. `command` is as its `arena-bot.yaml` says, and `image`
                        as its image does.


                        `person` and `remote` play over the live channel of a claimed match, and have no container.'
                      enum:
                      - python
                      - dotnetcore
                      - java
                      - nodejs
                      - cppwin32
                      - cpplinux
                      - command
                      - image
                      - person
                      - remote
                    race:
                      type: string
                      description: The bot's race, in games that have races.
                      enum:
                      - T
                      - Z
                      - P
                      - R
                    zip:
                      type: object
                      description: The Bot Zip.
                      x-kubernetes-validations:
                      - message: give exactly one of url, digest and arenaBot
                        rule: '[has(self.url), has(self.digest), has(self.arenaBot)].exists_one(given, given)'
                      properties:
                        url:
                          type: string
                          description: An address that the caching server can fetch. Anyone who can read the Match
                            can read it.
                          maxLength: 2048
                          x-kubernetes-validations:
                          - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                            message: write an address that starts with https:// or http://
                        digest:
                          type: string
                          description: A file that the caching server already holds, as `sha256:<hex>`.
                          maxLength: 71
                          x-kubernetes-validations:
                          - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                            message: 'write sha256: and then 64 hexadecimal digits'
                        arenaBot:
                          type: integer
                          description: The number of a bot on the match's arena.
                    image:
                      type: string
                      description: The bot itself, if its type is `image`. Otherwise it runs there, and with no
                        `zip` is in its `/bot`.
                      maxLength: 512
                      x-kubernetes-validations:
                      - rule: self.matches(r'^\S+$')
                        message: write an image's name, with no spaces
                    data:
                      type: object
                      description: 'Bot Data: a zip that is unpacked into the bot''s `data/`.'
                      x-kubernetes-validations:
                      - message: give exactly one of url, digest and arenaBot
                        rule: '[has(self.url), has(self.digest), has(self.arenaBot)].exists_one(given, given)'
                      properties:
                        url:
                          type: string
                          description: An address that the caching server can fetch. Anyone who can read the Match
                            can read it.
                          maxLength: 2048
                          x-kubernetes-validations:
                          - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                            message: write an address that starts with https:// or http://
                        digest:
                          type: string
                          description: A file that the caching server already holds, as `sha256:<hex>`.
                          maxLength: 71
                          x-kubernetes-validations:
                          - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                            message: 'write sha256: and then 64 hexadecimal digits'
                        arenaBot:
                          type: integer
                          description: The number of a bot on the match's arena.
                    saveData:
                      type: boolean
                      description: Keep what is in `data/` after the match.
                    args:
                      type: array
                      description: Added to the bot's command.
                      maxItems: 64
                      items:
                        type: string
                        pattern: ^[^\x00]*$
                        maxLength: 1024
                    options:
                      type: object
                      description: 'What the game is to do for this bot alone. In chess: its own limits and clock,
                        and UCI options.'
                      maxProperties: 64
                      additionalProperties:
                        maxLength: 1024
                        x-kubernetes-int-or-string: true
                    modelTokens:
                      type: integer
                      description: A budget of its own for language models. It can only lower the game's `limits.models.tokens`.
                      minimum: 0
                      maximum: 2147483647
                    advised:
                      type: boolean
                      description: True if its author may see what it is sent, and advise it, over the live channel.
              map:
                type: object
                description: The map, in games that have maps.
                required:
                - name
                properties:
                  name:
                    type: string
                    description: The map's name.
                    pattern: ^[^/\\\x00-\x1f]+$
                    maxLength: 100
                  url:
                    type: string
                    description: Where to fetch the map's file. A claimed match gets it from its arena.
                    maxLength: 2048
                    x-kubernetes-validations:
                    - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                      message: write an address that starts with https:// or http://
                  digest:
                    type: string
                    description: The map's file, if the caching server already holds it.
                    maxLength: 71
                    x-kubernetes-validations:
                    - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                      message: 'write sha256: and then 64 hexadecimal digits'
              seed:
                type: integer
                description: Decides all that the game leaves to chance. By default, drawn at random.
                minimum: 0
                maximum: 9007199254740991
              settings:
                type: object
                description: Changes to the game's settings.
                maxProperties: 64
                additionalProperties:
                  maxLength: 1024
                  x-kubernetes-int-or-string: true
              arena:
                type: string
                description: The `Arena` that `arenaBot` and `claim` refer to.
                maxLength: 253
                x-kubernetes-validations:
                - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              claim:
                type: object
                description: Set by the operator on a match that it claimed. Without one, no result is delivered.
                required:
                - slot
                - number
                - startedAt
                - deadline
                properties:
                  slot:
                    type: string
                    description: The slot whose token holds the match.
                    maxLength: 253
                  number:
                    type: integer
                    description: The arena's number for the match.
                  id:
                    type: string
                    description: What our arena knows this claim by. Elsewhere it is known by its start and its
                      bots.
                    maxLength: 64
                  startedAt:
                    type: string
                    description: When the arena handed the match out.
                    format: date-time
                  deadline:
                    type: string
                    description: When the arena may stop waiting for a result. With an `id`, it only bounds the
                      wait for a pod.
                    format: date-time
                  live:
                    type: boolean
                    description: True if the arena shows the game while it is played.
              priority:
                type: integer
                description: Of the Matches that wait, a higher one starts first, but never before a claimed one.
                  By default, 0.
                minimum: -2147483648
                maximum: 2147483647
          status:
            type: object
            description: How far the match has come, and how it ended.
            x-kubernetes-validations:
            - message: a recorded verdict is final
              rule: '!has(oldSelf.verdict) || self.?verdict.result == oldSelf.?verdict.result'
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes; -1 until the operator has seen the object.
              conditions:
                type: array
                description: '`Ready`, and while that is false, either `Reconciling` or `Stalled`.'
                maxItems: 8
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                      description: '`Ready`, `Reconciling` or `Stalled`, as kstatus reads them. A Tournament also
                        has `Complete`.'
                    status:
                      type: string
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                    reason:
                      type: string
                      description: The cause, as a stable word.
                    message:
                      type: string
                      description: The cause and the next step, for people.
                    lastTransitionTime:
                      type: string
                      description: When `status` last changed.
                      format: date-time
              phase:
                type: string
                description: '`Failed` means a fault of the game or the platform. A match that a bot forfeits is
                  `Finished`.'
                enum:
                - Staging
                - Starting
                - Playing
                - Delivering
                - Finished
                - Failed
              reason:
                type: string
                description: The verdict's reason, or what is holding the match up. `Queued` while it waits for
                  its turn.
              queuedAt:
                type: string
                description: When the operator first saw it. That orders the Matches that were created in the same
                  second.
                format: date-time
              inputs:
                type: object
                description: What every attempt plays.
                required:
                - game
                - seed
                - seats
                properties:
                  game:
                    type: object
                    description: The game as it stood, with this match's settings.
                    properties:
                      link:
                        type: string
                        description: How the proxy talks to the bots and the engine.
                        enum:
                        - lines
                        - starcraft
                      engine:
                        type: object
                        description: The program that knows the rules.
                        properties:
                          image:
                            type: string
                            description: Any image with `python3` 3.9 or later. By default, the operator's own.
                            pattern: ^\S+$
                            maxLength: 512
                          command:
                            type: array
                            description: Run in the image's working directory, or on a laptop in the game's folder.
                            maxItems: 64
                            items:
                              type: string
                      seats:
                        type: object
                        description: How many bots play in a match. By default, two.
                        properties:
                          min:
                            type: integer
                            description: The fewest seats.
                            minimum: 1
                            maximum: 16
                          max:
                            type: integer
                            description: The most seats.
                            minimum: 1
                            maximum: 16
                      botImages:
                        type: object
                        description: The image for each bot type. By default, the operator's own, and for `command`
                          that of `python`.
                        properties:
                          python:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `python`.
                          dotnetcore:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `dotnetcore`.
                          java:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `java`.
                          nodejs:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `nodejs`.
                          cppwin32:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `cppwin32`.
                          cpplinux:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `cpplinux`.
                          command:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `command`.
                          image:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `image`.
                          person:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `person`.
                          remote:
                            type: string
                            pattern: ^\S+$
                            maxLength: 512
                            description: The one for `remote`.
                      imagesByBot:
                        type: object
                        description: An image for each bot that needs its own, by the bot's name. It outranks `botImages`.
                        maxProperties: 256
                        additionalProperties:
                          type: string
                          pattern: ^\S+$
                          maxLength: 512
                      settings:
                        type: object
                        description: Every setting that the engine takes, with its default.
                        maxProperties: 64
                        additionalProperties:
                          maxLength: 1024
                          x-kubernetes-int-or-string: true
                      replayExtension:
                        type: string
                        description: How a replay's file name ends.
                        pattern: ^[A-Za-z0-9]{1,16}$
                      videoCommand:
                        type: array
                        description: 'For `arenactl broadcast`: what makes the MP4 `{video}` of the file `{replay}`,
                          in place of a viewer.'
                        minItems: 1
                        maxItems: 64
                        items:
                          type: string
                      limits:
                        type: object
                        description: Time, memory, CPU, disk and log limits.
                        properties:
                          bot:
                            type: object
                            description: What each bot may use.
                            properties:
                              memory:
                                type: string
                                description: Memory for all of its processes together. With `unlimited`, none is
                                  reserved either.
                                pattern: ^([0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?|unlimited)$
                                maxLength: 20
                              cpu:
                                description: The container's CPU limit. Under `process`, the threads that a confined
                                  bot may keep busy.
                                pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                                maxLength: 10
                                x-kubernetes-int-or-string: true
                              cpuRequest:
                                description: The container's CPU request.
                                pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                                maxLength: 10
                                x-kubernetes-int-or-string: true
                              disk:
                                type: string
                                description: Room for its files, `/tmp` and `HOME`.
                                pattern: ^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$
                                maxLength: 20
                              processes:
                                type: integer
                                description: Processes at once.
                                minimum: 1
                              threads:
                                type: integer
                                description: 'Threads at once, in all of its processes. By default 384, or 128 more
                                  than a larger `processes`.


                                  More than two bots share twice that default.'
                                minimum: 1
                              resources:
                                type: object
                                description: 'What else it gets, such as `nvidia.com/gpu: 1`. With any, a confined
                                  bot may use its devices.'
                                maxProperties: 16
                                additionalProperties:
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                          engine:
                            type: object
                            description: What the engine may use.
                            properties:
                              memory:
                                type: string
                                description: Memory for all of its processes together. With `unlimited`, none is
                                  reserved either.
                                pattern: ^([0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?|unlimited)$
                                maxLength: 20
                              cpu:
                                description: The container's CPU limit. Under `process`, the threads that a confined
                                  bot may keep busy.
                                pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                                maxLength: 10
                                x-kubernetes-int-or-string: true
                              cpuRequest:
                                description: The container's CPU request.
                                pattern: ^([0-9]+m|[0-9]+(\.[0-9]+)?)$
                                maxLength: 10
                                x-kubernetes-int-or-string: true
                              disk:
                                type: string
                                description: Room for its files, `/tmp` and `HOME`.
                                pattern: ^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$
                                maxLength: 20
                              processes:
                                type: integer
                                description: Processes at once.
                                minimum: 1
                              threads:
                                type: integer
                                description: 'Threads at once, in all of its processes. By default 384, or 128 more
                                  than a larger `processes`.


                                  More than two bots share twice that default.'
                                minimum: 1
                              resources:
                                type: object
                                description: 'What else it gets, such as `nvidia.com/gpu: 1`. With any, a confined
                                  bot may use its devices.'
                                maxProperties: 16
                                additionalProperties:
                                  type: integer
                                  minimum: 0
                                  maximum: 2147483647
                          startTimeout:
                            type: string
                            description: Time for a pod to start, which includes pulling its images. A wait for
                              room does not count.
                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            maxLength: 20
                          matchTimeout:
                            type: string
                            description: Time for the game. The seats' thinking time is a share of it, so no bot
                              can run it out.
                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            maxLength: 20
                          questions:
                            type: integer
                            description: The most questions that a seat gets in a `lines` game. Its thinking time
                              grows with each.
                            minimum: 1
                            maximum: 2147483647
                          engineTimeout:
                            type: string
                            description: How long the engine may stay silent when it is its turn to speak.
                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            maxLength: 20
                          exitTimeout:
                            type: string
                            description: Time that a bot has after the game to save its Bot Data and exit.
                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                            maxLength: 20
                          logSize:
                            type: string
                            description: Size of each log file. A longer one keeps its head and tail.
                            pattern: ^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$
                            maxLength: 20
                          dataSize:
                            type: string
                            description: Unpacked size of new Bot Data. Past it, the old data stays.
                            pattern: ^[0-9]+(\.[0-9]+)?(Ki|Mi|Gi|k|M|G)?$
                            maxLength: 20
                          attempts:
                            type: integer
                            description: How many attempts may fail through the game or the platform before the
                              match does.
                            minimum: 1
                            maximum: 10
                          restarts:
                            type: integer
                            description: How often a bot that crashes in a `lines` game is started again, on its
                              clock. By default never.
                            minimum: 0
                            maximum: 10
                          models:
                            type: object
                            description: What each bot may use of language models, through the model gateway. By
                              default, nothing.
                            properties:
                              tokens:
                                type: integer
                                description: Input and output together, for one attempt. With 0, there are no models.
                                minimum: 0
                                maximum: 2147483647
                              requestsPerMinute:
                                type: integer
                                description: Requests in any 60 seconds.
                                minimum: 1
                                maximum: 6000
                          engineModels:
                            type: object
                            description: What the engine may use of them, such as for a judge. By default, nothing.
                            properties:
                              tokens:
                                type: integer
                                description: Input and output together, for one attempt. With 0, there are no models.
                                minimum: 0
                                maximum: 2147483647
                              requestsPerMinute:
                                type: integer
                                description: Requests in any 60 seconds.
                                minimum: 1
                                maximum: 6000
                      isolation:
                        type: string
                        description: Whether bots are confined. `preferred` applies what the kernel has, and `required`
                          needs it all.
                        enum:
                        - preferred
                        - required
                        - 'off'
                      podTemplate:
                        type: object
                        description: Merged into each Job's pod template; containers and the like by name. Kueue's
                          labels go on the Job.
                        x-kubernetes-preserve-unknown-fields: true
                  seed:
                    type: integer
                    description: The seed, given or drawn.
                  seats:
                    type: array
                    description: The files of each seat, in order.
                    maxItems: 16
                    items:
                      type: object
                      properties:
                        zip:
                          type: string
                          description: The Bot Zip.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
                        data:
                          type: string
                          description: The Bot Data.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
                        image:
                          type: object
                          description: Of a bot whose type is `image`.
                          properties:
                            reference:
                              type: string
                              description: By its digest. Absent if it cannot be played.
                              pattern: ^\S+$
                              maxLength: 512
                            command:
                              type: array
                              description: Its entry point and arguments.
                              maxItems: 64
                              items:
                                type: string
                            workingDir:
                              type: string
                              description: Where that runs.
                            loaderVariables:
                              type: object
                              description: Its variables that make a program load code. The bot gets them, and its
                                launcher does not.
                              maxProperties: 32
                              additionalProperties:
                                type: string
                            refusal:
                              type: string
                              description: Why it cannot be played, which is its seat's fault.
                  map:
                    type: string
                    description: The map's file.
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
              attempts:
                type: array
                description: One for each Job, oldest first.
                maxItems: 20
                items:
                  type: object
                  required:
                  - number
                  - launchedAt
                  properties:
                    number:
                      type: integer
                      description: Counts from 1, and ends the name of the attempt's Job.
                    launchedAt:
                      type: string
                      description: When the Job was created.
                      format: date-time
                    startedAt:
                      type: string
                      description: When the operator saw all its containers running.
                      format: date-time
                    node:
                      type: string
                      description: Where its pod ran.
                    endedAt:
                      type: string
                      description: When the operator saw it end.
                      format: date-time
                    fault:
                      type: string
                      description: Who is to blame for how it ended.
                      enum:
                      - none
                      - seat1
                      - seat2
                      - both
                      - seats
                      - game
                      - platform
                    reason:
                      type: string
                      description: Why it ended, as a stable word.
                      enum:
                      - Rules
                      - StepLimit
                      - TimeLimit
                      - Surrender
                      - Cancelled
                      - Crash
                      - LauncherKilled
                      - Timeout
                      - IllegalMove
                      - OutputFlood
                      - OutOfMemory
                      - DiskFull
                      - TooManyProcesses
                      - BadBotZip
                      - BadBotData
                      - BadBotImage
                      - StartFailed
                      - GameCrashed
                      - GameHung
                      - BadSettings
                      - PodLost
                      - ProxyFailed
                      - ImagePullFailed
                      - Unschedulable
                      - ContainerFailed
                      - RuntimeMissing
                      - NoIsolation
                      - DownloadFailed
                      - ModelOutage
                      - ModelKeyRefused
                      - ChannelLost
                    message:
                      type: string
                      description: Why it ended, for people.
              node:
                type: string
                description: Where the latest attempt ran.
              verdict:
                type: object
                description: How the match ended. Written once.
                required:
                - result
                - fault
                - reason
                - message
                properties:
                  result:
                    type: string
                    description: With two seats, one of AI Arena's result types. A game that any other number played
                      is `Ranked`.
                    enum:
                    - Player1Win
                    - Player1Crash
                    - Player1TimeOut
                    - Player1Surrender
                    - Player2Win
                    - Player2Crash
                    - Player2TimeOut
                    - Player2Surrender
                    - Tie
                    - InitializationError
                    - Error
                    - MatchCancelled
                    - Ranked
                  fault:
                    type: string
                    description: Who is to blame. A bot that loses by the rules is not. For `seats`, look at each
                      one's `atFault`.
                    enum:
                    - none
                    - seat1
                    - seat2
                    - both
                    - seats
                    - game
                    - platform
                  reason:
                    type: string
                    description: The cause, as a stable word.
                    enum:
                    - Rules
                    - StepLimit
                    - TimeLimit
                    - Surrender
                    - Cancelled
                    - Crash
                    - LauncherKilled
                    - Timeout
                    - IllegalMove
                    - OutputFlood
                    - OutOfMemory
                    - DiskFull
                    - TooManyProcesses
                    - BadBotZip
                    - BadBotData
                    - BadBotImage
                    - StartFailed
                    - GameCrashed
                    - GameHung
                    - BadSettings
                    - PodLost
                    - ProxyFailed
                    - ImagePullFailed
                    - Unschedulable
                    - ContainerFailed
                    - RuntimeMissing
                    - NoIsolation
                    - DownloadFailed
                    - ModelOutage
                    - ModelKeyRefused
                    - ChannelLost
                  message:
                    type: string
                    description: The cause, for people.
                  steps:
                    type: integer
                    description: How long the game ran, in the game's own steps.
                  seats:
                    type: array
                    description: How each seat did, in order.
                    maxItems: 16
                    items:
                      type: object
                      required:
                      - name
                      properties:
                        name:
                          type: string
                          description: The bot's name.
                        rank:
                          type: integer
                          description: '1 is best, and equal ranks tie. A seat at fault has the worst rank there
                            is: the number of seats.'
                          minimum: 1
                          maximum: 16
                        score:
                          type: number
                          description: What the game gave it, in games that keep a score.
                        team:
                          type: integer
                          description: The same for seats that played together.
                          minimum: 0
                          maximum: 16
                        atFault:
                          type: boolean
                          description: True if it crashed, or broke a rule or a limit.
                        reason:
                          type: string
                          description: What it was at fault for.
                          enum:
                          - Rules
                          - StepLimit
                          - TimeLimit
                          - Surrender
                          - Cancelled
                          - Crash
                          - LauncherKilled
                          - Timeout
                          - IllegalMove
                          - OutputFlood
                          - OutOfMemory
                          - DiskFull
                          - TooManyProcesses
                          - BadBotZip
                          - BadBotData
                          - BadBotImage
                          - StartFailed
                          - GameCrashed
                          - GameHung
                          - BadSettings
                          - PodLost
                          - ProxyFailed
                          - ImagePullFailed
                          - Unschedulable
                          - ContainerFailed
                          - RuntimeMissing
                          - NoIsolation
                          - DownloadFailed
                          - ModelOutage
                          - ModelKeyRefused
                          - ChannelLost
                        avgStepSeconds:
                          type: number
                          description: Mean time that the bot took for a step.
                        peakMemoryBytes:
                          type: integer
                          description: Most memory that the bot's processes held.
                        tags:
                          type: array
                          description: Labels that the bot gave to the match.
                          maxItems: 32
                          items:
                            type: string
                        isolation:
                          type: array
                          description: 'What the bot was confined in: any of `files`, `ipc`, `network` and `syscalls`.'
                          maxItems: 16
                          items:
                            type: string
                        modelUse:
                          type: object
                          description: What the bot used of language models, in a game that allows them.
                          properties:
                            calls:
                              type: integer
                              description: Calls that were charged.
                            totalTokens:
                              type: integer
                              description: 'What the budget was charged: input, output and unreported tokens.'
                            inputTokens:
                              type: integer
                              description: All of the prompts, cached or not.
                            cacheReadTokens:
                              type: integer
                              description: The part of the input that came from a provider's cache.
                            cacheWriteTokens:
                              type: integer
                              description: The part of the input that was written to a provider's cache.
                            outputTokens:
                              type: integer
                              description: All of the replies, thinking included.
                            thinkingTokens:
                              type: integer
                              description: The part of the output that a provider reported as thinking.
                            unreportedTokens:
                              type: integer
                              description: What was reserved for calls that ended without the provider's figures.
                            refusedCalls:
                              type: integer
                              description: Calls that were turned down, and cost nothing.
                        modelRefusal:
                          type: string
                          description: Why its calls to models were refused, if any were. Of several causes, one
                            that is not its author's.
                          enum:
                          - BudgetSpent
                          - ModelNotAllowed
                          - BadCall
                          - RateLimited
                          - NoGateway
                          - ProviderFailed
                        models:
                          type: array
                          description: The first few models that answered it.
                          maxItems: 4
                          items:
                            type: string
                        fallbackMoves:
                          type: integer
                          description: Moves that it made without its model, by its own account.
                        notes:
                          type: integer
                          description: How many notes and pieces of advice its log has.
                        advisedAt:
                          type: array
                          description: The steps at which its author advised it.
                          maxItems: 50
                          items:
                            type: integer
                        restarts:
                          type: integer
                          description: How often it crashed and was started again.
                  engineModelUse:
                    type: object
                    description: What the engine used of language models, in a game that allows it them.
                    properties:
                      calls:
                        type: integer
                        description: Calls that were charged.
                      totalTokens:
                        type: integer
                        description: 'What the budget was charged: input, output and unreported tokens.'
                      inputTokens:
                        type: integer
                        description: All of the prompts, cached or not.
                      cacheReadTokens:
                        type: integer
                        description: The part of the input that came from a provider's cache.
                      cacheWriteTokens:
                        type: integer
                        description: The part of the input that was written to a provider's cache.
                      outputTokens:
                        type: integer
                        description: All of the replies, thinking included.
                      thinkingTokens:
                        type: integer
                        description: The part of the output that a provider reported as thinking.
                      unreportedTokens:
                        type: integer
                        description: What was reserved for calls that ended without the provider's figures.
                      refusedCalls:
                        type: integer
                        description: Calls that were turned down, and cost nothing.
              outputs:
                type: object
                description: Digests of the match's files in the caching server.
                properties:
                  replay:
                    type: string
                    description: The replay. Absent if the game made none.
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
                  proxyLog:
                    type: string
                    description: A zip of the proxy's log, which arenas publish.
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
                  gameLog:
                    type: string
                    description: What the engine wrote to standard error. It is not sent to the arena.
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
                  seats:
                    type: array
                    description: The files of each seat, in order.
                    maxItems: 16
                    items:
                      type: object
                      properties:
                        log:
                          type: string
                          description: A zip of the bot's logs, for its author alone.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
                        data:
                          type: string
                          description: A zip of the bot's new Bot Data. Absent if the old data is to stay.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
              restSentAt:
                type: string
                description: Written before each submission by REST, which an arena would count twice if two overlapped.
                format: date-time
              delivery:
                type: object
                description: What became of a claimed match's result.
                required:
                - state
                - message
                - at
                properties:
                  state:
                    type: string
                    description: '`Superseded`: the arena ended the match without us. `Undeliverable`: it will not
                      take our result.'
                    enum:
                    - Delivered
                    - Superseded
                    - Undeliverable
                  message:
                    type: string
                    description: What happened, for people.
                  at:
                    type: string
                    description: When that was settled.
                    format: date-time
              finishedAt:
                type: string
                description: When nothing was left to do.
                format: date-time
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
          metadata:
            type: object
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 60
          message: the name is over 60 characters
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tournaments.arena-operator.dev
  annotations:
    arena-operator.dev/revision: '2'
spec:
  group: arena-operator.dev
  scope: Namespaced
  names:
    kind: Tournament
    plural: tournaments
    singular: tournament
    shortNames:
    - tn
    categories:
    - arena-operator
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Game
      type: string
      jsonPath: .spec.game
    - name: Matches
      type: string
      jsonPath: .status.progress
    - name: Leader
      type: string
      jsonPath: .status.leader
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
    schema:
      openAPIV3Schema:
        type: object
        description: A round robin or a gauntlet, played as Matches that it owns.
        required:
        - spec
        properties:
          spec:
            type: object
            description: Who plays what.
            required:
            - game
            - bots
            x-kubernetes-validations:
            - message: only parallelism, priority and ttlSecondsAfterFinished can be changed
              rule: '(has(self.game) ? has(oldSelf.game) && self.game == oldSelf.game : !has(oldSelf.game)) && (has(self.bots)
                ? has(oldSelf.bots) && self.bots == oldSelf.bots : !has(oldSelf.bots)) && (has(self.format) ? has(oldSelf.format)
                && self.format == oldSelf.format : !has(oldSelf.format)) && (has(self.rounds) ? has(oldSelf.rounds)
                && self.rounds == oldSelf.rounds : !has(oldSelf.rounds)) && (has(self.seats) ? has(oldSelf.seats)
                && self.seats == oldSelf.seats : !has(oldSelf.seats)) && (has(self.map) ? has(oldSelf.map) && self.map
                == oldSelf.map : !has(oldSelf.map)) && (has(self.seed) ? has(oldSelf.seed) && self.seed == oldSelf.seed
                : !has(oldSelf.seed)) && (has(self.settings) ? has(oldSelf.settings) && self.settings == oldSelf.settings
                : !has(oldSelf.settings))'
            - message: each bot needs a name of its own
              rule: self.bots.all(b, self.bots.exists_one(c, c.name == b.name))
            - message: a Tournament has no arena, so give each file by url or digest
              rule: self.bots.all(b, !b.?zip.arenaBot.hasValue() && !b.?data.arenaBot.hasValue())
            - message: a Tournament has no person and no remote bot
              rule: '!self.bots.exists(b, b.?type.orValue('''') in [''person'', ''remote''])'
            properties:
              game:
                type: string
                description: A built-in game, or a `Game`.
                maxLength: 253
                x-kubernetes-validations:
                - rule: self.matches(r'^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$')
                  message: 'write an object''s name: lower-case letters, digits, ''-'' and ''.'''
              bots:
                type: array
                description: Each is written as a Match's seat is.
                minItems: 2
                maxItems: 64
                items:
                  type: object
                  required:
                  - name
                  x-kubernetes-validations:
                  - message: a seat needs a zip or an image
                    rule: has(self.zip) || has(self.image) || self.?type.orValue('') in ['person', 'remote']
                  properties:
                    name:
                      type: string
                      description: The bot's name. The entry point of every type but `python` is named after it.
                      pattern: ^[^/\\\x00-\x1f]+$
                      maxLength: 100
                    id:
                      type: string
                      description: What opponents know the bot by, in `OPPONENT_ID`. By default, its name.
                      pattern: ^[^\x00-\x1f]*$
                      maxLength: 100
                    type:
                      type: string
                      description: 'How the bot is started. `command` is as its `arena-bot.yaml` says, and `image`
                        as its image does.


                        `person` and `remote` play over the live channel of a claimed match, and have no container.'
                      enum:
                      - python
                      - dotnetcore
                      - java
                      - nodejs
                      - cppwin32
                      - cpplinux
                      - command
                      - image
                      - person
                      - remote
                    race:
                      type: string
                      description: The bot's race, in games that have races.
                      enum:
                      - T
                      - Z
                      - P
                      - R
                    zip:
                      type: object
                      description: The Bot Zip.
                      x-kubernetes-validations:
                      - message: give exactly one of url, digest and arenaBot
                        rule: '[has(self.url), has(self.digest), has(self.arenaBot)].exists_one(given, given)'
                      properties:
                        url:
                          type: string
                          description: An address that the caching server can fetch. Anyone who can read the Match
                            can read it.
                          maxLength: 2048
                          x-kubernetes-validations:
                          - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                            message: write an address that starts with https:// or http://
                        digest:
                          type: string
                          description: A file that the caching server already holds, as `sha256:<hex>`.
                          maxLength: 71
                          x-kubernetes-validations:
                          - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                            message: 'write sha256: and then 64 hexadecimal digits'
                        arenaBot:
                          type: integer
                          description: The number of a bot on the match's arena.
                    image:
                      type: string
                      description: The bot itself, if its type is `image`. Otherwise it runs there, and with no
                        `zip` is in its `/bot`.
                      maxLength: 512
                      x-kubernetes-validations:
                      - rule: self.matches(r'^\S+$')
                        message: write an image's name, with no spaces
                    data:
                      type: object
                      description: 'Bot Data: a zip that is unpacked into the bot''s `data/`.'
                      x-kubernetes-validations:
                      - message: give exactly one of url, digest and arenaBot
                        rule: '[has(self.url), has(self.digest), has(self.arenaBot)].exists_one(given, given)'
                      properties:
                        url:
                          type: string
                          description: An address that the caching server can fetch. Anyone who can read the Match
                            can read it.
                          maxLength: 2048
                          x-kubernetes-validations:
                          - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                            message: write an address that starts with https:// or http://
                        digest:
                          type: string
                          description: A file that the caching server already holds, as `sha256:<hex>`.
                          maxLength: 71
                          x-kubernetes-validations:
                          - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                            message: 'write sha256: and then 64 hexadecimal digits'
                        arenaBot:
                          type: integer
                          description: The number of a bot on the match's arena.
                    saveData:
                      type: boolean
                      description: Keep what is in `data/` after the match.
                    args:
                      type: array
                      description: Added to the bot's command.
                      maxItems: 64
                      items:
                        type: string
                        pattern: ^[^\x00]*$
                        maxLength: 1024
                    options:
                      type: object
                      description: 'What the game is to do for this bot alone. In chess: its own limits and clock,
                        and UCI options.'
                      maxProperties: 64
                      additionalProperties:
                        maxLength: 1024
                        x-kubernetes-int-or-string: true
                    modelTokens:
                      type: integer
                      description: A budget of its own for language models. It can only lower the game's `limits.models.tokens`.
                      minimum: 0
                      maximum: 2147483647
                    advised:
                      type: boolean
                      description: True if its author may see what it is sent, and advise it, over the live channel.
              format:
                type: string
                description: In a gauntlet, only the pairings with the first bot play.
                enum:
                - roundRobin
                - gauntlet
              rounds:
                type: integer
                description: In a round, each pairing plays from both sides. More seats are rotated.
                minimum: 1
                maximum: 10000
              seats:
                type: integer
                description: Of each match. By default two, or the nearest number that the game takes.
                minimum: 1
                maximum: 16
              map:
                type: object
                description: The map, in games that have maps. In chess, a book.
                required:
                - name
                properties:
                  name:
                    type: string
                    description: The map's name.
                    pattern: ^[^/\\\x00-\x1f]+$
                    maxLength: 100
                  url:
                    type: string
                    description: Where to fetch the map's file. A claimed match gets it from its arena.
                    maxLength: 2048
                    x-kubernetes-validations:
                    - rule: self.matches(r'^https?://[^\s/]+(/\S*)?$')
                      message: write an address that starts with https:// or http://
                  digest:
                    type: string
                    description: The map's file, if the caching server already holds it.
                    maxLength: 71
                    x-kubernetes-validations:
                    - rule: self.matches(r'^sha256:[0-9a-f]{64}$')
                      message: 'write sha256: and then 64 hexadecimal digits'
              seed:
                type: integer
                description: Of the first round. Each later round has the next. By default, drawn at random.
                minimum: 0
                maximum: 9007199254730991
              settings:
                type: object
                description: Changes to the game's settings.
                maxProperties: 64
                additionalProperties:
                  maxLength: 1024
                  x-kubernetes-int-or-string: true
              parallelism:
                type: integer
                description: The most Matches that are unfinished at once. With 0, it pauses.
                minimum: 0
                maximum: 256
              priority:
                type: integer
                description: Of its Matches, in the queue.
                minimum: -2147483648
                maximum: 2147483647
              ttlSecondsAfterFinished:
                type: integer
                description: Once it has been complete for so long, it is deleted, and its Matches with it. By default,
                  never.
                minimum: 0
                maximum: 2147483647
          status:
            type: object
            description: How far it has come, and the standings.
            properties:
              observedGeneration:
                type: integer
                description: The generation that this status describes; -1 until the operator has seen the object.
              conditions:
                type: array
                description: '`Ready`, and while that is false, either `Reconciling` or `Stalled`.'
                maxItems: 8
                items:
                  type: object
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  properties:
                    type:
                      type: string
                      description: '`Ready`, `Reconciling` or `Stalled`, as kstatus reads them. A Tournament also
                        has `Complete`.'
                    status:
                      type: string
                      description: Whether the condition holds.
                      enum:
                      - 'True'
                      - 'False'
                    reason:
                      type: string
                      description: The cause, as a stable word.
                    message:
                      type: string
                      description: The cause and the next step, for people.
                    lastTransitionTime:
                      type: string
                      description: When `status` last changed.
                      format: date-time
              inputs:
                type: object
                description: What every match plays, however its URLs and tags change meanwhile.
                required:
                - seed
                - seats
                - bots
                properties:
                  seed:
                    type: integer
                    description: The first round's seed, given or drawn.
                  seats:
                    type: integer
                    description: Of each match.
                  bots:
                    type: array
                    description: The files and the image of each bot, in order.
                    maxItems: 64
                    items:
                      type: object
                      properties:
                        zip:
                          type: string
                          description: The Bot Zip.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
                        data:
                          type: string
                          description: The Bot Data.
                          pattern: ^sha256:[0-9a-f]{64}$
                          maxLength: 71
                        image:
                          type: object
                          description: Of a bot whose type is `image`.
                          properties:
                            reference:
                              type: string
                              description: By its digest. Absent if it cannot be played.
                              pattern: ^\S+$
                              maxLength: 512
                            command:
                              type: array
                              description: Its entry point and arguments.
                              maxItems: 64
                              items:
                                type: string
                            workingDir:
                              type: string
                              description: Where that runs.
                            loaderVariables:
                              type: object
                              description: Its variables that make a program load code. The bot gets them, and its
                                launcher does not.
                              maxProperties: 32
                              additionalProperties:
                                type: string
                            refusal:
                              type: string
                              description: Why it cannot be played, which is its seat's fault.
                  map:
                    type: string
                    description: The map's file.
                    pattern: ^sha256:[0-9a-f]{64}$
                    maxLength: 71
              matches:
                type: integer
                description: How many it has in all.
              begun:
                type: integer
                description: How many have been given a Match. Those are named after the Tournament, with numbers
                  from 1.
              uncounted:
                type: array
                description: The numbers of those that are not in the standings yet. A pairing counts a round at
                  a time.
                items:
                  type: integer
              cancelled:
                type: integer
                description: How many were cancelled, and count for nobody.
              progress:
                type: string
                description: The counted matches, out of all.
              leader:
                type: string
                description: Who is first so far.
              standings:
                type: array
                description: Best first.
                maxItems: 64
                items:
                  type: object
                  required:
                  - wins
                  - ties
                  - losses
                  - rank
                  - name
                  - matches
                  - points
                  - crashes
                  - against
                  - shares
                  properties:
                    wins:
                      type: integer
                      description: Rivals that it beat, over all its matches.
                    ties:
                      type: integer
                      description: Rivals that it tied with.
                    losses:
                      type: integer
                      description: Rivals that it lost to.
                    rank:
                      type: integer
                      description: 1 is best, by points for each match.
                    name:
                      type: string
                      description: The bot's name.
                    matches:
                      type: integer
                      description: Its matches that have been counted.
                    points:
                      type: number
                      description: 1 for a win, and a half for a tie.
                    elo:
                      type: number
                      description: Its lead over the rivals that it met. Absent after nothing but wins, or nothing
                        but losses.
                    eloLow:
                      type: number
                      description: The lower end of the 95% interval.
                    eloHigh:
                      type: number
                      description: Its upper end.
                    crashes:
                      type: integer
                      description: Matches in which it was at fault.
                    against:
                      type: object
                      description: 'The crosstable: its wins, ties and losses, by the rival''s name.'
                      additionalProperties:
                        type: object
                        required:
                        - wins
                        - ties
                        - losses
                        properties:
                          wins:
                            type: integer
                            description: Rivals that it beat, over all its matches.
                          ties:
                            type: integer
                            description: Rivals that it tied with.
                          losses:
                            type: integer
                            description: Rivals that it lost to.
                    shares:
                      type: object
                      description: Its shares of the points in each pairing of each round, from which the interval
                        is worked out.
                      properties:
                        count:
                          type: integer
                          description: How many shares of the points there are.
                        total:
                          type: number
                          description: Their sum.
                        squares:
                          type: number
                          description: The sum of their squares.
              finishedAt:
                type: string
                description: When the last match was counted.
                format: date-time
            default:
              observedGeneration: -1
            x-kubernetes-map-type: atomic
          metadata:
            type: object
        x-kubernetes-validations:
        - rule: size(self.metadata.name) <= 54
          message: the name is over 54 characters
