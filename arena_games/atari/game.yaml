apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: atari
spec:
  engine:
    command: [python, -m, arena_games.atari.engine]
  replayExtension: json
  seats: {min: 1, max: 2} # The setting `rom` may narrow this.
  settings: # rules.md explains each.
    rom: boxing
    observation: memory
    maxSteps: 4500
    stickyPercent: 25
    moveSeconds: "0.066"
    startSeconds: 30
  botImages:
    java: aiarena/arenaclient-bot-base:v0.9.0
    nodejs: aiarena/arenaclient-bot-base:v0.9.0
    dotnetcore: aiarena/arenaclient-bot-base:v0.9.0
  limits:
    engine:
      memory: 512Mi
