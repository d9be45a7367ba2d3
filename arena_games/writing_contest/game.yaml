apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: writing-contest
spec:
  engine:
    command: [python, -m, arena_games.writing_contest.engine]
  replayExtension: json
  seats: {min: 2, max: 6}
  settings: # rules.md explains each.
    judge: ""
    brief: ""
    maxCharacters: 1200
    moveSeconds: 180
    startSeconds: 30
  botImages:
    java: aiarena/arenaclient-bot-base:v0.9.0
    nodejs: aiarena/arenaclient-bot-base:v0.9.0
    dotnetcore: aiarena/arenaclient-bot-base:v0.9.0
  limits:
    matchTimeout: 24h # The engine's tenth of it is more than its engineTimeout.
    engineTimeout: 2h # Every call of the judge may be slow, and be tried again.
    questions: 2
    models:
      tokens: 100000
      requestsPerMinute: 60
    engineModels:
      tokens: 5000000 # More than any entries can make it use.
      requestsPerMinute: 240
    engine:
      memory: 256Mi
