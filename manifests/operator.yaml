apiVersion: v1
kind: ServiceAccount
metadata:
  name: arena-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: arena-operator
rules:
  - apiGroups: [arena-operator.dev]
    resources: [arenas, games]
    verbs: [get, list, watch]
  - apiGroups: [arena-operator.dev]
    resources: [matches]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [arena-operator.dev]
    resources: [arenas/status, games/status, matches/status]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, delete]
  - apiGroups: [""]
    resources: [configmaps, events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: arena-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: arena-operator
subjects:
  - kind: ServiceAccount
    name: arena-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: arena-operator
spec:
  replicas: 2 # One holds the Lease, and the other stands by.
  selector:
    matchLabels:
      app.kubernetes.io/name: arena-operator
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
    spec:
      serviceAccountName: arena-operator
      enableServiceLinks: false # They would set ARENA_* variables of their own.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/component: operator
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: arena-operator:local
          args: [operator, --host, 0.0.0.0]
          env:
            - name: ARENA_POD_NAME # Jobs take their image and pull secrets from this pod.
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
          ports:
            - name: http
              containerPort: 8081
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 1
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp # A result's files pass through here.
          emptyDir: {}
