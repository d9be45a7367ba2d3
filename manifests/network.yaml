# A standing policy: one made with each pod could arrive after its bots had started.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: arena-matches
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: arena-operator
      app.kubernetes.io/component: match
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: arena-operator
              app.kubernetes.io/component: cache
      ports:
        - port: 8080
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
