{{- if .Values.server.enabled }}
{{- $server := .Values.server }}
{{- $self := list . "server" }}
{{- $isStateless := include "arena.serverIsStateless" . }}
{{- $hasVolume := and $server.persistence.enabled (not $isStateless) }}
{{- if and (include "arena.hasReplicas" $self) (not $isStateless) }}
{{- fail "Replicas of our arena share a database and a bucket. Set server.database and server.s3, or server.replicas=1 with no autoscaling." }}
{{- end }}
{{- if ne (empty ($server.mail).from) (empty ($server.mail).existingSecret) }}
{{- fail "Mail needs a sender and a server. Set both server.mail.from and server.mail.existingSecret, or neither." }}
{{- end }}
{{- include "arena.serviceAccount" $self }}
automountServiceAccountToken: false
{{- if and $hasVolume (not $server.persistence.existingClaim) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "arena.metadata" $self | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  {{- include "arena.claim" $server.persistence | nindent 2 }}
{{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "arena.metadata" $self | nindent 2 }}
spec:
  selector:
    {{- include "arena.selector" "server" | nindent 4 }}
  ports:
    - name: http
      port: 8000
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "arena.metadata" $self | nindent 2 }}
spec:
  {{- include "arena.replicas" $self | nindent 2 }}
  strategy:
    type: Recreate # An earlier release must not write to a database that a later one has migrated.
  selector:
    matchLabels:
      {{- include "arena.selector" "server" | nindent 6 }}
  template:
    metadata:
      {{- include "arena.podMetadata" $self | nindent 6 }}
    spec:
      serviceAccountName: arena-server
      {{- include "arena.scaledPod" $self | nindent 6 }}
      {{- if $isStateless }}
      {{- include "arena.spread" "server" | nindent 6 }}
      {{- end }}
      {{- include "arena.trustInit" . | nindent 6 }}
      containers:
        - name: server
          {{- include "arena.scaledContainer" $self | nindent 10 }}
          {{- include "arena.serverEnv" . | nindent 10 }}
          ports:
            - name: http
              containerPort: 8000
          {{- include "arena.serviceContainer" $self | nindent 10 }}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            {{- include "arena.trustMount" . | nindent 12 }}
      volumes:
        {{- include "arena.serverVolume" . | nindent 8 }}
        - name: tmp # Uploads are spooled here.
          emptyDir: {}
        {{- include "arena.trustVolumes" . | nindent 8 }}
{{- end }}
