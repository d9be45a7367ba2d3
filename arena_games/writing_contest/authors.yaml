trial:
  judge: none
standIn:
  judge: none
people:
  moveSeconds: [600, 180, 1800]
