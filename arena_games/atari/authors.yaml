# A step ends when all bots have answered, so a long one costs quick bots nothing.
# It keeps a busy machine from making them miss steps, which would change the game.
trial:
  maxSteps: 10
  moveSeconds: 2
comparison:
  moveSeconds: 2
people:
  rom: [boxing, pong, tennis, ice_hockey, space_invaders, joust]
  stickyPercent: [0, 25]
  maxSteps: [4500, 900]
