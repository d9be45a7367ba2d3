{{/* Where our arena keeps things, for its Deployment and for its backups. */}}

{{- define "arena.serverIsStateless" -}}
{{- if and .Values.server.database.existingSecret .Values.server.s3.bucket }}true{{ end }}
{{- end }}

{{- define "arena.serverEnv" -}}
{{- $server := .Values.server }}
{{- $s3 := $server.s3 }}
{{- $env := dict "ARENA_SERVER_DIR" "/data" "ARENA_SERVER_MATCH_TIMEOUT" $server.matchTimeout }}
{{- $_ := set $env "ARENA_SERVER_NAME" $server.name }}
{{- with .Values.botRegistries }}
{{- $_ := set $env "ARENA_SERVER_BOT_REGISTRIES" (join "," .) }}
{{- end }}
{{- with $server.ingress }}
{{- if .enabled }}
{{- $_ := set $env "ARENA_SERVER_URL" (printf "%s://%s" (ternary "https" "http" .tls) .host) }}
{{- $_ := set $env "ARENA_SERVER_PROXIES" (join "," .from) }}
{{- end }}
{{- end }}
{{- with $server.database.existingSecret }}
{{- $_ := set $env "ARENA_SERVER_DATABASE_URL" (dict "secretKeyRef" (dict "name" . "key" $server.database.key)) }}
{{- end }}
{{- with ($server.mail).existingSecret }}
{{- $_ := set $env "ARENA_SERVER_SMTP_URL" (dict "secretKeyRef" (dict "name" . "key" ($server.mail.key | default "url"))) }}
{{- $_ := set $env "ARENA_SERVER_MAIL_FROM" $server.mail.from }}
{{- end }}
{{- if $s3.bucket }}
{{- $env = merge $env (dict "ARENA_SERVER_BUCKET" $s3.bucket "ARENA_SERVER_BUCKET_PREFIX" $s3.prefix "ARENA_SERVER_BUCKET_URL" $s3.publicUrl) }}
{{- $env = merge $env (dict "AWS_ENDPOINT_URL_S3" $s3.endpoint "AWS_DEFAULT_REGION" $s3.region) }}
{{- end }}
{{- include "arena.env" (list . $server $env) }}
{{ include "arena.envFrom" (list . $server $s3.existingSecret ($server.signIn).existingSecret ($server.payments).existingSecret) }}
{{- end }}

{{- define "arena.serverVolume" -}}
{{- $persistence := .Values.server.persistence -}}
- name: data
  {{- if and $persistence.enabled (not (include "arena.serverIsStateless" .)) }}
  persistentVolumeClaim:
    claimName: {{ $persistence.existingClaim | default "arena-server" | quote }}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- end }}
