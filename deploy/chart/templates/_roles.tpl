{{/* The roles of one part of permissions.yaml, and their bindings unless it is to be unbound. */}}
{{- define "suture.roles" }}
{{- $values := .root.Values }}
{{- $moved := dict }}
{{- range $role := .root.Files.Get "permissions.yaml" | fromYamlArray }}
{{- if eq $role.part $.part }}
  {{- $rules := list }}
  {{- range $rule := $role.rules }}
    {{- if and $rule.value (not (get $values.rbac $rule.value)) }}
    {{- else if and $rule.watched $values.namespaces }}
      {{- range append $values.namespaces ($rule.alsoIn | default "") | compact | uniq }}
        {{- $_ := set $moved . (append (get $moved . | default list) $rule) }}
      {{- end }}
    {{- else }}
      {{- $rules = append $rules $rule }}
    {{- end }}
  {{- end }}
  {{- if $rules }}
    {{- include "suture.role" (merge (dict "rules" $rules) (omit $role "rules") (pick $ "annotations" "unbound")) }}
  {{- end }}
{{- end }}
{{- end }}
{{- range $namespace, $rules := $moved }}
  {{- include "suture.role" (dict "name" (eq $.part "account" | ternary "workloads" $.part | print "suture-") "namespace" $namespace "account" "suture" "rules" $rules) }}
{{- end }}
{{- end }}

{{- define "suture.role" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "suture.metadata" . }}
rules:
  {{- range .rules }}
  # {{ .why }}.
  - {{ toJson .rule }}
  {{- end }}
{{- if not .unbound }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "suture.metadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: {{ .account }}}
{{- end }}
{{- end }}
