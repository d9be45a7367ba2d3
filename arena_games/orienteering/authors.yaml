trial:
  controls: 12
people:
  controls: [12, 50]
  moveSeconds: [300, 60]
