trial:
  hands: 2
people:
  hands: [10, 2, 4, 20, 50]
  moveSeconds: [60, 30, 180]
