# A drain waits for running matches to end.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: arena-matches
spec:
  # This means "all of them". `maxUnavailable: 0` is not supported for the pods of Jobs.
  minAvailable: 1000000
  selector:
    matchLabels:
      app.kubernetes.io/name: arena-operator
      app.kubernetes.io/component: match
