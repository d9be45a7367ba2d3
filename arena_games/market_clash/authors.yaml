trial:
  steps: 3
people:
  steps: [30, 10, 100]
  moveSeconds: [60, 15, 180]
