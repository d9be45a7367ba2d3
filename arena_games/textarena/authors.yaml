trial:
  maxSteps: 4
people:
  env: [TicTacToe-v0, ConnectFour-v0, Nim-v0, KuhnPoker-v0, LiarsDice-v0-small, SimpleNegotiation-v0]
  moveSeconds: [120, 30, 300]
