# Generated from charts/arena-operator by `make generate`.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: arena-cache
  labels:
    app.kubernetes.io/name: arena-operator
    app.kubernetes.io/component: cache
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: arena-operator
      app.kubernetes.io/component: cache
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: atari
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: chess
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: market-clash
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: mind-siege
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: missile-combat
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: openspiel
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: orienteering
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: poker
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: starcraft
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  engine:
    image: arena-operator-starcraft:local
  isolation: required
---
apiVersion: arena-operator.dev/v1alpha1
kind: Game
metadata:
  name: writing-contest
  labels:
    app.kubernetes.io/name: arena-operator
spec:
  isolation: required
