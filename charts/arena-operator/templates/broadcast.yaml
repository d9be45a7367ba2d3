{{- $broadcast := .Values.broadcast | default dict }}
{{- if $broadcast.enabled }}
{{- $self := list . "broadcast" }}
{{- if not (and $broadcast.to $broadcast.existingSecret) }}
{{- fail "A broadcast needs an address and a stream key. Set broadcast.to and broadcast.existingSecret." }}
{{- end }}
{{- if not (or $broadcast.arena .Values.server.enabled) }}
{{- fail "A broadcast needs an arena. Set server.enabled, or broadcast.arena." }}
{{- end }}
{{- $image := omit .Values.image "digest" }}
{{- $_ := set $image "repository" (printf "%s-broadcast" .Values.image.repository) }}
{{- $own := dict "Chart" .Chart "Values" (dict "image" $image "global" .Values.global) }}
{{- $key := dict "secretKeyRef" (dict "name" $broadcast.existingSecret "key" ($broadcast.key | default "key")) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "arena.metadata" $self | nindent 2 }}
spec:
  replicas: 1
  strategy:
    type: Recreate # A key takes one sender at a time.
  selector:
    matchLabels:
      {{- include "arena.selector" "broadcast" | nindent 6 }}
  template:
    metadata:
      {{- include "arena.podMetadata" $self | nindent 6 }}
    spec:
      automountServiceAccountToken: false
      {{- include "arena.pod" . | nindent 6 }}
      containers:
        - name: broadcast
          {{- $container := include "arena.container" $own | fromYaml }}
          {{- with $broadcast.image }}
          {{- $_ := set $container "image" . }}
          {{- end }}
          {{- toYaml $container | nindent 10 }}
          args:
            - broadcast
            - {{ printf "--arena=%s" ($broadcast.arena | default "http://arena-server:8000") | quote }}
            - {{ printf "--to=%s" $broadcast.to | quote }}
            - --no-sandbox # It needs user namespaces, which this pod's seccomp profile denies.
            {{- range $broadcast.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - {name: HOME, value: /tmp}
            - name: ARENA_STREAM_KEY
              valueFrom: {{ toJson $key }}
          {{- with $broadcast.resources }}
          resources:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
{{- end }}
