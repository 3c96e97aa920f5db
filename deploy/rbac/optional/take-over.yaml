# For replicas that run outside the cluster. It is written from deploy/chart by: make manual
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-take-over
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To read the values that kube-green has saved. RBAC cannot confine this to the names sleepinfo-*, so it is every Secret.
  - {"apiGroups":[""],"resources":["secrets"],"verbs":["get"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-take-over
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-take-over}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
