# For replicas that run outside the cluster. It is written from deploy/chart by: make manual
# Whoever has the built-in view role can read Suture's policies and records too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-view
  labels: {"app.kubernetes.io/name":"suture","rbac.authorization.k8s.io/aggregate-to-view":"true","suture.dev/chart":"suture"}
rules:
  - apiGroups: [suture.dev]
    resources: [healingpolicies, clusterhealingpolicies, pauses, destinations, workloadhealths, nodehealths, grouphealths, runbooks, runbookruns, sleeprecords]
    verbs: [get, list, watch]
  - {apiGroups: [kube-green.com], resources: [sleepinfos], verbs: [get, list, watch]}
