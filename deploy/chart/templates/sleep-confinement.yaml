{{- if include "suture.sleeps" . }}
{{- include "suture.sleepPolicy" (dict "name" "suture-only-sleeps-and-wakes") }}
{{- end }}
