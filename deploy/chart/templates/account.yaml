{{- if and (ne .Release.Namespace "suture-system") (lookup "v1" "Namespace" "" "kube-system") (not (lookup "v1" "Namespace" "" "suture-system")) }}
{{- fail "Suture runs in the namespace suture-system; pass --namespace suture-system --create-namespace" }}
{{- end -}}
# The account that Suture runs as. By these roles it can read no Secret but its own two, change no workload, change nothing of
# a node but its own taint, and change nothing of its webhooks but where they are and whom they trust.
apiVersion: v1
kind: ServiceAccount
{{ include "suture.own" "suture" }}
{{- include "suture.roles" (dict "root" . "part" "account") }}
