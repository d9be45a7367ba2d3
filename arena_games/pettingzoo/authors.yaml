trial:
  maxSteps: 4
people:
  moveSeconds: [120, 30, 300]
