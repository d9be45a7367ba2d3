apiVersion: v1
kind: Namespace
metadata:
  name: arena
  labels:
    pod-security.kubernetes.io/enforce: restricted
