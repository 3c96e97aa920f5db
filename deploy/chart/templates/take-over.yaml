{{- if and (include "suture.sleeps" .) .Values.sleep.takeOver }}
{{- include "suture.roles" (dict "root" . "part" "take-over") }}
{{- end }}
