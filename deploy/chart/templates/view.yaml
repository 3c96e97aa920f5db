# Whoever has the built-in view role can read Suture's policies and records too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "suture.metadata" (dict "name" "suture-view" "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
rules:
  - apiGroups: [suture.dev]
    resources: [healingpolicies, clusterhealingpolicies, pauses, destinations, workloadhealths, nodehealths, grouphealths, runbooks, runbookruns, sleeprecords]
    verbs: [get, list, watch]
  {{- if include "suture.sleeps" . }}
  - {apiGroups: [kube-green.com], resources: [sleepinfos], verbs: [get, list, watch]}
  {{- end }}
