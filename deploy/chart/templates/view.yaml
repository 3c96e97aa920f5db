# Whoever has the built-in view role can read Suture's policies and records too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "suture.metadata" (dict "name" "suture-view" "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
rules:
  - apiGroups: [suture.dev]
    resources: [healingpolicies, clusterhealingpolicies, pauses, destinations, workloadhealths, nodehealths, grouphealths, runbooks, runbookruns]
    verbs: [get, list, watch]
