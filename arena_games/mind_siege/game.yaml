apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: mind-siege
spec:
  engine:
    command: [python, -m, arena_games.mind_siege.engine]
  replayExtension: json
  seats: {min: 2, max: 8}
  settings: # rules.md explains each.
    firstLinks: 2
    moreLinks: 2
    chains: 6
    moveSeconds: 300
    startSeconds: 30
  botImages:
    java: aiarena/arenaclient-bot-base:v0.9.0
    nodejs: aiarena/arenaclient-bot-base:v0.9.0
    dotnetcore: aiarena/arenaclient-bot-base:v0.9.0
  limits:
    matchTimeout: 12h # Each of eight seats can take all of moveSeconds over every chain.
    questions: 25
    models:
      tokens: 1000000
      requestsPerMinute: 120
    engine:
      memory: 256Mi
