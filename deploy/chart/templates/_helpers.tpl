{{/* Names are fixed, since a cluster has one Suture. suture uninstall finds the objects by the second label. */}}
{{- define "suture.labels" -}}
app.kubernetes.io/name: suture
suture.dev/chart: suture
{{- end }}

{{/* An object's metadata, from its name and perhaps a namespace, more labels, and annotations. */}}
{{- define "suture.metadata" -}}
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ toJson . }}
  {{- end }}
  labels: {{ merge (include "suture.labels" . | fromYaml) (.labels | default dict) | toJson }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
{{- end }}

{{/* The same, from a name alone, for an object in Suture's namespace. */}}
{{- define "suture.own" -}}
{{ include "suture.metadata" (dict "name" . "namespace" "suture-system") }}
{{- end }}

{{/* From what lookup gave and a release: not empty if the object is there, and is no part of that release. */}}
{{- define "suture.anothers" -}}
{{- $release := last . }}
{{- with first . }}
{{- $owner := dig "metadata" "annotations" dict . }}
{{- if or (ne (get $owner "meta.helm.sh/release-name") $release.Name) (ne (get $owner "meta.helm.sh/release-namespace") $release.Namespace) }}true{{ end }}
{{- end }}
{{- end }}

{{/* Not empty if sleep is on. The values that Helm has kept from an earlier release may lack the key. */}}
{{- define "suture.sleeps" -}}
{{- if (.Values.sleep).enabled }}true{{ end }}
{{- end }}

{{- define "suture.selector" -}}
{"app.kubernetes.io/name": "suture", "app.kubernetes.io/component": "operator"}
{{- end }}

{{/* What the replicas' pods and the uninstall hook's have in common. */}}
{{- define "suture.pod" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false
nodeSelector: {{ merge (dict "kubernetes.io/os" "linux") (.Values.nodeSelector | default dict) | toJson }}
{{- range $field := list "imagePullSecrets" "priorityClassName" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "suture.container" -}}
{{- $image := .Values.image -}}
{{- $version := printf ":%s" ($image.tag | default .Chart.AppVersion) -}}
{{- with $image.digest }}{{ $version = printf "@%s" . }}{{ end -}}
name: suture
image: {{ print $image.repository $version | toJson }}
imagePullPolicy: {{ $image.pullPolicy }}
resources: {{ .Values.resources | default dict | toJson }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
