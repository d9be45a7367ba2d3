trial:
  chains: 1
people:
  firstLinks: [2, 1, 4]
  moreLinks: [1, 2]
  moveSeconds: [900, 300]
