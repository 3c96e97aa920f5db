{{- if include "suture.sleeps" . }}
{{- include "suture.roles" (dict "root" . "part" "sleep") }}
{{- end }}
