# Two of each service, results in S3, and no match without full confinement. Add your own Arena.
operator:
  replicas: 2
cache:
  replicas: 2
  s3:
    enabled: true
    existingSecret: arena-cache-s3 # With ARENA_CACHE_BUCKET and the AWS_* variables.
games:
  atari:
    isolation: required
  chess:
    isolation: required
  market-clash:
    isolation: required
  mind-siege:
    isolation: required
  missile-combat:
    isolation: required
  openspiel:
    isolation: required
  orienteering:
    isolation: required
  poker:
    isolation: required
  starcraft:
    isolation: required
    engine:
      image: arena-operator-starcraft:local # Build and push it: see docs/tasks/starcraft.md.
  writing-contest:
    isolation: required
