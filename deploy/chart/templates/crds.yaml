{{- /* They are templates, since Helm never upgrades what is in a chart's folder crds. Those that another installed are left to it. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob (include "suture.sleeps" . | empty | ternary "definitions/*.yaml" "{definitions,sleep}/*.yaml") }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $found := lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- if not (include "suture.anothers" (list $found $.Release)) }}
{{- $kept := dict "labels" (include "suture.labels" . | fromYaml) "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ merge $crd (dict "metadata" $kept) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
