# A game of a few moves, for `arenactl check`. The clock keeps moves short, and the margin forgives a slow machine.
trial:
  maxPlies: 4
  clock: "1+0.02"
  marginSeconds: 30
comparison:
  quietPlies: 2
canKeepAlive: true
mapSetting: book
unpacksMap: true
seedsInOrder:
  bookOrder: file
addedLimits: [models]
# With these values, chess plays as it did before it had these settings.
addedSettings:
  depth: 0
  searchSeconds: 0
  variant: standard
  fen: ""
  book: ""
  bookOrder: shuffled
  resignMoves: 0
  resignScore: 600
  resignBy: loser
  drawMoves: 0
  drawScore: 10
  drawAfterMove: 40
  pgnComments: none
people:
  clock: ["10:00+5", "3:00+2", "5:00+3", "30:00+10"]
  opening: [none, seed]
