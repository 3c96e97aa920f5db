{{- if .Values.uninstallHook.enabled }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" -}}
# It runs once the replicas have lost their permissions, so none can taint a node, or put anything to sleep, behind it.
# If it is applied with the rest, as helm template prints it, it finds Suture installed and does nothing.
apiVersion: v1
kind: ServiceAccount
{{ include "suture.metadata" (dict "name" "suture-uninstall" "namespace" "suture-system" "annotations" $hook) }}
{{- if include "suture.sleeps" . }}
{{- /* The release's policies have gone by then, so it brings its own, ahead of its permissions. */}}
{{- include "suture.sleepPolicy" (dict "name" "suture-uninstall" "annotations" (merge (dict "helm.sh/hook-weight" "-1") $hook)) }}
{{- include "suture.roles" (dict "root" . "part" "uninstall-sleep" "annotations" $hook) }}
{{- end }}
{{- include "suture.roles" (dict "root" . "part" "uninstall" "annotations" $hook) }}
---
apiVersion: batch/v1
kind: Job
{{ include "suture.metadata" (dict "name" "suture-uninstall" "namespace" "suture-system" "annotations" (merge (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed") $hook)) }}
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 180 # sooner than Helm gives up, so that Helm removes the hook's account
  template:
    metadata:
      labels: {{ merge (dict "app.kubernetes.io/name" "suture" "app.kubernetes.io/component" "uninstall") (.Values.podLabels | default dict) | toJson }}
      annotations: {{ .Values.podAnnotations | default dict | toJson }}
    spec:
      serviceAccountName: suture-uninstall
      restartPolicy: Never
      {{- include "suture.pod" . | nindent 6 }}
      containers:
        - {{ include "suture.container" . | indent 10 | trim }}
          args: [uninstall, --leftovers]
{{- end }}
