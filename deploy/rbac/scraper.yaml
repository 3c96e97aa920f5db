# Suture runs without this file. What it would have measured is then unknown.
#
# Kubelets are seldom verifiable, so whoever answers on a node's address gets the token that is sent there.
# That token is this account's. Never grant it nodes/proxy, where even get permits exec in any container.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: suture-scraper
  namespace: suture-system
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-scraper
rules:
  - {apiGroups: [""], resources: [nodes/stats, nodes/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-scraper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-scraper}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture-scraper}
---
# To get short-lived tokens for that account, and for no other.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture-scraper-tokens
  namespace: suture-system
rules:
  - {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [suture-scraper], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture-scraper-tokens
  namespace: suture-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture-scraper-tokens}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# To read how long etcd takes, from the API server.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-etcd-latency
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-etcd-latency
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-etcd-latency}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
