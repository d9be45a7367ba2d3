# `make generate` makes values.schema.json and the table in docs/reference/helm-values.md from this file.
# The comment above a key is its description, and a line that starts with @schema adds to its JSON Schema.

# What Rancher or a parent chart passes down.
# @schema {additionalProperties: true}
global:
  # Set by Rancher.
  # @schema {additionalProperties: true}
  cattle:
    # Takes the place of `image.registry` when it is set.
    systemDefaultRegistry: ""

# Our image. Match pods use it too.
image:
  # The registry's host, with a port or a path if it needs one.
  registry: ""
  # The image's name in that registry.
  repository: arena-operator
  # In a published chart, the chart's version.
  tag: local
  # Pins the image, as `sha256:HEX`.
  # @schema {pattern: "^(sha256:[0-9a-f]{64})?$"}
  digest: ""
  # For the chart's own pods.
  # @schema {enum: [Always, IfNotPresent, Never]}
  pullPolicy: IfNotPresent

# Existing pull Secrets, each as `{name: NAME}`. Match pods get them too.
# @schema {items: {type: object, properties: {name: {type: string}}, required: [name], additionalProperties: false}}
imagePullSecrets: []

# Where a bot that is an image may come from: each `HOST` or `HOST/PATH`, with `=URL` if the operator must ask elsewhere.
# @schema {items: {type: string}}
botRegistries: []

# The way out of the cluster, for the operator, the cache, the gateway and our arena.
proxy:
  # The proxy's URL for `http://` addresses.
  http: ""
  # The proxy's URL for `https://` addresses.
  https: ""
  # A Secret with `HTTP_PROXY`, `HTTPS_PROXY` or both, for URLs that hold a password.
  existingSecret: ""
  # More hosts to reach directly, with commas between them. The API server and Services always are.
  noProxy: ""

# Certificates to trust as well as the public roots. Give one of the three sources.
privateCA:
  # The certificates themselves.
  pem: ""
  # A Secret that holds them.
  existingSecret: ""
  # A ConfigMap that holds them.
  existingConfigMap: ""
  # Their key in that Secret or ConfigMap.
  key: ca.crt

# `Arena` specs by name. Each may also have `tokens` in place of `secretName`, and `enabled: false`.
# @schema {additionalProperties: {$ref: "#/definitions/Arena"}}
arenas: {}

# `Game` specs by name.
# @schema {additionalProperties: {$ref: "#/definitions/Game"}}
games: {}

# Claims, starts and delivers matches.
operator:
  # One holds the Lease, and the others stand by.
  # @schema {minimum: 0}
  replicas: 2
  # How long a claimed Match stays after it has finished.
  # @schema {$ref: "#/definitions/Duration"}
  keepFinished: 24h
  # How long a claimed Match stays after it has failed.
  # @schema {$ref: "#/definitions/Duration"}
  keepFailed: 168h
  # How long the pod of a failed attempt stays, such as `1h`. By default it is deleted at once.
  # @schema {anyOf: [{const: ""}, {$ref: "#/definitions/Duration"}]}
  keepFailedPods: ""
  # Most matches to run at once. With 0, as many as the cluster has room for.
  # @schema {minimum: 0}
  maxRunning: 0
  # The container's requests and limits.
  # @schema {$ref: "#/definitions/Resources"}
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}
  # More variables. One with the name of the chart's own takes its place.
  env: []
  # Secrets and ConfigMaps to take variables from.
  envFrom: []
  # Annotations of its ServiceAccount.
  serviceAccountAnnotations: {}

# Holds every file of a match.
cache:
  # More than one needs `cache.s3`.
  # @schema {minimum: 0}
  replicas: 1
  # With several replicas, how long one that is told to stop has for its transfers.
  # @schema {minimum: 0, maximum: 86400}
  stopSeconds: 60
  # A HorizontalPodAutoscaler.
  autoscaling:
    # Let it set the replicas. It needs `cache.s3`.
    enabled: false
    # The fewest replicas.
    # @schema {minimum: 1}
    minReplicas: 2
    # The most replicas.
    # @schema {minimum: 1}
    maxReplicas: 6
    # The use of CPU to aim for in each replica.
    # @schema {type: [string, number], pattern: "^[0-9]+(\\.[0-9]+)?m?$", exclusiveMinimum: 0}
    cpu: 500m
    # The autoscaler's `metrics`, in place of that.
    metrics: []
    # The autoscaler's `behavior`.
    # @schema {additionalProperties: true}
    behavior: {}
  # Most that the files may take. Keep it below the volume's size.
  # @schema {$ref: "#/definitions/Size"}
  size: 16Gi
  # The only origins to fetch from, such as `https://*.s3.amazonaws.com`. With none, any.
  # @schema {items: {type: string}}
  origins: []
  # Opens port 8082 to AI Arena's official client, which may then fetch from these origins.
  # @schema {items: {type: string}}
  legacyOrigins: []
  # Its volume. With `cache.s3` there is none.
  persistence:
    # Without a volume, a restart of the cache replays the running matches.
    enabled: true
    # The volume's size.
    # @schema {$ref: "#/definitions/Size"}
    size: 20Gi
    # By default, the cluster's.
    storageClass: ""
    # A PersistentVolumeClaim to use instead.
    existingClaim: ""
  # A bucket for pinned files and reports.
  s3:
    # Keep pinned files and reports in a bucket, so that replicas can be many.
    enabled: false
    # By default, the key `ARENA_CACHE_BUCKET` of `existingSecret`.
    bucket: ""
    # A folder in the bucket. Give each installation its own.
    prefix: ""
    # The server's URL, unless it is Amazon's.
    endpoint: ""
    # The bucket's region.
    region: ""
    # A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and any other `AWS_*` variables.
    existingSecret: ""
  # The container's requests and limits.
  # @schema {$ref: "#/definitions/Resources"}
  resources:
    requests: {cpu: 50m, memory: 96Mi}
    limits: {memory: 512Mi}
  # More variables. One with the name of the chart's own takes its place.
  env: []
  # Secrets and ConfigMaps to take variables from.
  envFrom: []
  # Annotations of its ServiceAccount, such as a cloud's workload identity.
  serviceAccountAnnotations: {}

# Lets bots call language models. It alone holds the providers' keys.
gateway:
  # Run the model gateway.
  enabled: false
  # A Secret with any of `ANTHROPIC_API_KEY`, `OPENAI_API_KEY` and `GEMINI_API_KEY`, or the keys that `providers` names.
  existingSecret: ""
  # The models that bots may call with those three keys, as names or patterns with `*`.
  # @schema {items: {type: string}}
  models: []
  # In place of `models`: providers by name, each with `api`, `models`, and perhaps `url` and `keyVariable`.
  # @schema {additionalProperties: {$ref: "#/definitions/Provider"}}
  providers: {}
  # It keeps no state, so there can be many.
  # @schema {minimum: 0}
  replicas: 1
  # With several replicas, how long one that is told to stop has for its model calls.
  # @schema {minimum: 0, maximum: 86400}
  stopSeconds: 600
  # A HorizontalPodAutoscaler.
  autoscaling:
    # Let it set the replicas.
    enabled: false
    # The fewest replicas.
    # @schema {minimum: 1}
    minReplicas: 2
    # The most replicas.
    # @schema {minimum: 1}
    maxReplicas: 6
    # The use of CPU to aim for in each replica.
    # @schema {type: [string, number], pattern: "^[0-9]+(\\.[0-9]+)?m?$", exclusiveMinimum: 0}
    cpu: 500m
    # The autoscaler's `metrics`, in place of that.
    metrics: []
    # The autoscaler's `behavior`.
    # @schema {additionalProperties: true}
    behavior: {}
  # The container's requests and limits.
  # @schema {$ref: "#/definitions/Resources"}
  resources:
    requests: {cpu: 50m, memory: 96Mi}
    limits: {memory: 1Gi}
  # More variables. One with the name of the chart's own takes its place.
  env: []
  # Secrets and ConfigMaps to take variables from.
  envFrom: []
  # Annotations of its ServiceAccount.
  serviceAccountAnnotations: {}

# Our arena.
server:
  # Run our arena, at `http://arena-server:8000`.
  enabled: false
  # The website's title. By default, Arena.
  name: ""
  # More than one needs `server.database` and `server.s3`.
  # @schema {minimum: 0}
  replicas: 1
  # With several replicas, how long one that is told to stop has for its uploads and results.
  # @schema {minimum: 0, maximum: 86400}
  stopSeconds: 60
  # A HorizontalPodAutoscaler.
  autoscaling:
    # Let it set the replicas. It needs `server.database` and `server.s3`.
    enabled: false
    # The fewest replicas.
    # @schema {minimum: 1}
    minReplicas: 2
    # The most replicas.
    # @schema {minimum: 1}
    maxReplicas: 6
    # The use of CPU to aim for in each replica.
    # @schema {type: [string, number], pattern: "^[0-9]+(\\.[0-9]+)?m?$", exclusiveMinimum: 0}
    cpu: 500m
    # The autoscaler's `metrics`, in place of that.
    metrics: []
    # The autoscaler's `behavior`.
    # @schema {additionalProperties: true}
    behavior: {}
  # PostgreSQL, in place of SQLite.
  database:
    # A Secret that holds a URL such as `postgresql://USER:PASSWORD@HOST/DATABASE`.
    existingSecret: ""
    # The URL's key in that Secret.
    key: uri
  # A bucket for its files.
  s3:
    # With one, files go there and not on the volume.
    bucket: ""
    # A folder in the bucket. Give each arena its own.
    prefix: ""
    # The server's URL, unless it is Amazon's.
    endpoint: ""
    # The server's URL for clients and browsers. With one, files go straight there, and not through our arena.
    publicUrl: ""
    # The bucket's region.
    region: ""
    # A Secret with `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY` and any other `AWS_*` variables.
    existingSecret: ""
  # Mail, for password resets and failed trials. It needs `server.ingress`, or `ARENA_SERVER_URL` in `server.env`.
  mail:
    # The sender, such as `Arena <arena@HOST>`.
    from: ""
    # A Secret that holds a URL such as `smtp+starttls://USER:PASSWORD@HOST`.
    existingSecret: ""
    # The URL's key in that Secret.
    key: url
  # Signing in through GitHub, Discord or an OpenID Connect provider. It needs a public address, as mail does.
  signIn:
    # A Secret with the providers' variables, such as `ARENA_SERVER_GITHUB_CLIENT_ID` and `ARENA_SERVER_GITHUB_CLIENT_SECRET`.
    existingSecret: ""
  # Credit packs through Polar, and supporters through Patreon. They need a public address too.
  payments:
    # A Secret with their variables, such as `ARENA_SERVER_POLAR_TOKEN` and `ARENA_SERVER_POLAR_WEBHOOK_SECRET`.
    existingSecret: ""
  # Time from a claim to the match's cancellation, for clients that do not renew their claims.
  # @schema {$ref: "#/definitions/Duration"}
  matchTimeout: 1h
  # Its volume, which outlives an uninstall. With both a database and a bucket there is none.
  persistence:
    # Without a volume, a restart loses every user, bot and result.
    enabled: true
    # The volume's size.
    # @schema {$ref: "#/definitions/Size"}
    size: 20Gi
    # By default, the cluster's. It must not be NFS.
    storageClass: ""
    # A PersistentVolumeClaim to use instead.
    existingClaim: ""
  # Its public address.
  ingress:
    # Publish our arena through an Ingress.
    enabled: false
    # Its host name.
    host: ""
    # By default, the cluster's.
    className: ""
    # For the ingress controller, or cert-manager.
    annotations: {}
    # The ingress controller's addresses. Rate limits believe what these say of a visitor's address.
    # @schema {items: {type: string}}
    from: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16, 100.64.0.0/10, "fc00::/7"]
    # Serve HTTPS.
    tls: true
    # The Secret with the certificate. With `""`, the ingress controller's own is used.
    tlsSecretName: arena-server-tls
  # The container's requests and limits.
  # @schema {$ref: "#/definitions/Resources"}
  resources:
    requests: {cpu: 50m, memory: 192Mi}
    limits: {memory: 1Gi}
  # More variables. One with the name of the chart's own takes its place.
  env: []
  # Secrets and ConfigMaps to take variables from.
  envFrom: []
  # Annotations of its ServiceAccount, such as a cloud's workload identity.
  serviceAccountAnnotations: {}

# Sends our arena's stream to Twitch, YouTube or any RTMP address.
broadcast:
  # Run `arenactl broadcast`.
  enabled: false
  # The address without the key, such as `rtmp://HOST/APP`.
  # @schema {pattern: "^(rtmps?://[^/?@]+/[\\w-]+/?)?$"}
  to: ""
  # A Secret that holds the stream key.
  existingSecret: ""
  # The stream key's key in that Secret.
  key: key
  # The arena. By default, the chart's own.
  arena: ""
  # The image with Chromium and ffmpeg. By default it is `image`, with `-broadcast` after its repository.
  image: ""
  # More options, such as `--size=1920x1080`.
  # @schema {items: {type: string}}
  args: []
  # The container's requests and limits.
  # @schema {$ref: "#/definitions/Resources"}
  resources:
    requests: {cpu: "1", memory: 768Mi}
    limits: {memory: 2Gi}

# Saves the finished Matches, and our arena if there is one.
backup:
  # Create the CronJob `arena-backup`.
  enabled: false
  # When it runs, in cron's form.
  # @schema {minLength: 1}
  schedule: 17 3 * * *
  # The schedule's time zone.
  # @schema {minLength: 1}
  timeZone: Etc/UTC
  # How many backups to keep, of the Matches and of our arena each.
  # @schema {minimum: 1}
  keep: 7
  # The volume that holds them, which outlives an uninstall.
  persistence:
    # The volume's size. It needs room for two more backups than are kept.
    # @schema {$ref: "#/definitions/Size"}
    size: 50Gi
    # By default, the cluster's.
    storageClass: ""
    # A PersistentVolumeClaim to use instead.
    existingClaim: ""

# For all of the chart's own pods. Match pods follow their Game's `podTemplate`.
pods:
  # More labels.
  labels: {}
  # More annotations.
  annotations: {}
  # The labels of the nodes to run on.
  nodeSelector: {}
  # Taints to put up with.
  tolerations: []
  # Rules for placing them.
  # @schema {additionalProperties: true}
  affinity: {}
  # Their PriorityClass.
  priorityClassName: ""

# Who may reach whom.
networkPolicy:
  # Let matches reach only the cache and the gateway, and keep strangers from those and the operator.
  enabled: true
  # The peers that serve DNS, for the matches of a Game that asks for it.
  dns:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
  # The peers that may scrape metrics.
  scrapers:
    - namespaceSelector: {}
      podSelector:
        matchLabels: {app.kubernetes.io/name: prometheus}

# Who may write which Match, and read which files.
admissionPolicy:
  # Create the ValidatingAdmissionPolicy, which is cluster-wide, and the Roles for submitters, readers and restores.
  enabled: true

# What Kubernetes' built-in roles may do with our resources.
clusterRoles:
  # Add to `view`, `edit` and `admin`, by three ClusterRoles.
  enabled: true

# What a node's drain has to wait for.
disruptionBudgets:
  # Make a drain wait for running matches, and take one replica of a service at a time.
  enabled: true

# For Prometheus and Grafana.
monitoring:
  # Create a ServiceMonitor. It needs the Prometheus Operator.
  serviceMonitor: false
  # Create a PrometheusRule with the alerts. It needs the Prometheus Operator.
  alerts: false
  # Labels of those two, for a Prometheus that selects by them.
  labels: {}
  # The time between scrapes.
  # @schema {$ref: "#/definitions/Duration"}
  interval: 30s
  # The address of docs/reference/monitoring.md. With it, each alert has a `runbook_url`.
  runbookUrl: ""
  # Create a ConfigMap with the dashboard, for Grafana's sidecar.
  dashboard: false
  # Where that ConfigMap goes, if not in the release's namespace. Rancher's is `cattle-dashboards`.
  dashboardNamespace: ""

# The definitions of Arena, Game, Match and Tournament.
crds:
  # Upgrade the CRDs before each `helm upgrade`, in a Job that briefly has a ClusterRole for them.
  upgrade: true
