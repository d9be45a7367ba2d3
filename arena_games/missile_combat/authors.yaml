# A tick ends when both bots have answered, so a long one costs quick bots nothing.
# It keeps a busy machine from making them miss ticks, which would change the game.
trial:
  maxTicks: 10
  moveSeconds: 2
comparison:
  moveSeconds: 2
people:
  maxTicks: [1200, 300, 3000]
  maxWind: [2, 0, 5]
