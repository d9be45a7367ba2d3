trial:
  maxSteps: 4
people:
  game: [connect_four, tic_tac_toe, othello, kuhn_poker]
  moveSeconds: [120, 30, 300]
