# For replicas that run outside the cluster. It is written from deploy/chart by: make manual
apiVersion: v1
kind: Namespace
metadata:
  name: suture-system
---
# The permission to create pods is for dry runs alone. RBAC cannot say that, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-creates-no-pod
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username == 'system:serviceaccount:suture-system:suture'
  validations:
    - expression: request.dryRun
      message: Suture creates pods only as dry runs
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-creates-no-pod
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-creates-no-pod
  validationActions: [Deny]
---
# Nor can RBAC say which fields of a node may be patched.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-changes-only-its-taint
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username in ['system:serviceaccount:suture-system:suture', 'system:serviceaccount:suture-system:suture-uninstall']
  validations:
    - expression: >-
        object.spec.?taints.orValue([]).filter(t, t.key != 'suture.dev/unhealthy' || t.effect != 'NoSchedule') ==
        oldObject.spec.?taints.orValue([]).filter(t, t.key != 'suture.dev/unhealthy' || t.effect != 'NoSchedule')
      message: Suture adds and removes no taint but suture.dev/unhealthy:NoSchedule
    - expression: >-
        [[object, oldObject], [oldObject, object]].all(pair,
          dyn(pair[0].spec).all(key, key == 'taints' || key in dyn(pair[1].spec) && dyn(pair[0].spec)[key] == dyn(pair[1].spec)[key]) &&
          dyn(pair[0].metadata).all(key, key == 'managedFields' || key in dyn(pair[1].metadata) && dyn(pair[0].metadata)[key] == dyn(pair[1].metadata)[key]))
      message: Suture changes nothing of a node but its taints
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-changes-only-its-taint
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-changes-only-its-taint
  validationActions: [Deny]
---
# Nor can RBAC confine create to a name. A Secret of the right type would be filled with any account's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-writes-only-its-secrets
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username == 'system:serviceaccount:suture-system:suture'
  validations:
    - expression: request.namespace == 'suture-system' && object.metadata.name in ['suture-fence', 'suture-ca']
      message: Suture writes no Secret but suture-fence and suture-ca
    - expression: object.type == 'Opaque'
      message: Suture writes only Secrets of type Opaque
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-writes-only-its-secrets
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-writes-only-its-secrets
  validationActions: [Deny]
---
# Whoever may rewrite a webhook may read, and block, every write to the cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-only-points-its-webhooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], operations: [UPDATE], resources: [validatingwebhookconfigurations]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username == 'system:serviceaccount:suture-system:suture'
  variables:
    - name: bothWays
      expression: "[[dyn(object), dyn(oldObject)], [dyn(oldObject), dyn(object)]]"
  validations:
    - expression: >-
        variables.bothWays.all(pair, pair[0].metadata.all(key,
          key in ['managedFields', 'generation'] || key in pair[1].metadata && pair[0].metadata[key] == pair[1].metadata[key]))
      message: Suture changes none of the metadata of its webhooks
    - expression: >-
        variables.bothWays.all(pair, pair[0].?webhooks.orValue([]).all(a, pair[1].?webhooks.orValue([]).exists(b,
          a.name == b.name &&
          a.all(key, key == 'clientConfig' || key in b && a[key] == b[key]) &&
          a.clientConfig.?service == b.clientConfig.?service &&
          (!has(a.clientConfig.url) || has(b.clientConfig.url) &&
            url(a.clientConfig.url).getEscapedPath() == url(b.clientConfig.url).getEscapedPath()))))
      message: Suture changes nothing of its webhooks but caBundle, and the host and port of a url
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-only-points-its-webhooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-only-points-its-webhooks
  validationActions: [Deny]
---
# The account that Suture runs as. By these roles it can read no Secret but its own two, change no workload, change nothing of
# a node but its own taint, and change nothing of its webhooks but where they are and whom they trust.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: suture
  namespace: "suture-system"
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To see failures, and to look at a pod again just before it is removed.
  - {"apiGroups":[""],"resources":["pods"],"verbs":["get","list","watch"]}
  # To know whose each pod is, and what its owner wants.
  - {"apiGroups":["apps"],"resources":["deployments","daemonsets","replicasets","statefulsets"],"verbs":["list","watch"]}
  # To name the budget that blocks a repair.
  - {"apiGroups":["policy"],"resources":["poddisruptionbudgets"],"verbs":["list","watch"]}
  # To match a policy's namespaceSelector, and to leave alone a namespace that is being deleted.
  - {"apiGroups":[""],"resources":["namespaces"],"verbs":["get","list","watch"]}
  # To learn why a pod cannot be created, placed or started.
  - {"apiGroups":[""],"resources":["events","persistentvolumeclaims"],"verbs":["list","watch"]}
  # To find what a workload needs.
  - {"apiGroups":[""],"resources":["services"],"verbs":["list","watch"]}
  # To see whether that is up.
  - {"apiGroups":["discovery.k8s.io"],"resources":["endpointslices"],"verbs":["list","watch"]}
  # To read the template of a pod's replacement.
  - {"apiGroups":["apps"],"resources":["replicasets","statefulsets"],"verbs":["get"]}
  # To ask whether that replacement would be admitted. The policy suture-creates-no-pod allows only dry runs.
  - {"apiGroups":[""],"resources":["pods"],"verbs":["create"]}
  # To tell whether a quota has room once the old pod has gone.
  - {"apiGroups":[""],"resources":["resourcequotas"],"verbs":["list"]}
  # To repair.
  - {"apiGroups":[""],"resources":["pods/eviction"],"verbs":["create"]}
  # To see nodes, and to add and lift the taint. The policy suture-changes-only-its-taint allows no other change.
  - {"apiGroups":[""],"resources":["nodes"],"verbs":["get","list","watch","patch"]}
  # To follow the namespaces' policies.
  - {"apiGroups":["suture.dev"],"resources":["healingpolicies"],"verbs":["list","watch"]}
  # To follow the cluster's policy.
  - {"apiGroups":["suture.dev"],"resources":["clusterhealingpolicies"],"verbs":["list","watch"]}
  # To follow pauses, and to look for one just before a repair.
  - {"apiGroups":["suture.dev"],"resources":["pauses"],"verbs":["get","list","watch"]}
  # To keep workloads' records and journals.
  - {"apiGroups":["suture.dev"],"resources":["workloadhealths"],"verbs":["get","list","watch","create","patch","delete"]}
  # To keep those of nodes, racks and shared outages.
  - {"apiGroups":["suture.dev"],"resources":["nodehealths","grouphealths"],"verbs":["get","list","watch","create","patch","delete"]}
  # To say what it has decided of a workload, and that it has taken a policy in.
  - {"apiGroups":["suture.dev"],"resources":["healingpolicies/status","workloadhealths/status"],"verbs":["patch"]}
  # The same, for what has no namespace.
  - {"apiGroups":["suture.dev"],"resources":["clusterhealingpolicies/status","pauses/status","nodehealths/status","grouphealths/status"],"verbs":["patch"]}
  # To tell of each turn where kubectl describe shows it. Those of nodes are in the namespace default.
  - {"apiGroups":["events.k8s.io"],"resources":["events"],"verbs":["create"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture
  namespace: "kube-node-lease"
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To see that a node has stopped renewing its Lease.
  - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["get","list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture
  namespace: "kube-node-lease"
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture
  namespace: "suture-system"
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To make the Lease where replicas meet, and to try by a dry run whether the control plane is well.
  - {"apiGroups":["coordination.k8s.io"],"resources":["leases"],"verbs":["create"]}
  # To find the ring, and to lead it.
  - {"apiGroups":["coordination.k8s.io"],"resourceNames":["suture"],"resources":["leases"],"verbs":["get","update"]}
  # To keep the fence, and the public key that the leader's windows are checked with.
  - {"apiGroups":[""],"resourceNames":["suture-fence"],"resources":["secrets"],"verbs":["get","update"]}
  # To keep the authority by which replicas know each other, and the API server knows them.
  - {"apiGroups":[""],"resourceNames":["suture-ca"],"resources":["secrets"],"verbs":["get","update"]}
  # To make those two. The policy suture-writes-only-its-secrets allows no other.
  - {"apiGroups":[""],"resources":["secrets"],"verbs":["create"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture
  namespace: "suture-system"
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-configmaps
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To find dependencies that a pod takes from a ConfigMap.
  - {"apiGroups":[""],"resources":["configmaps"],"verbs":["get"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-configmaps
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-configmaps}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-autoscalers
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To see an autoscaler that would add replicas to a workload that cannot use them.
  - {"apiGroups":["autoscaling"],"resources":["horizontalpodautoscalers"],"verbs":["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-autoscalers
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-autoscalers}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-webhooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To tell the API server where its webhooks are and whom to trust there. The policy suture-only-points-its-webhooks allows no other change.
  - {"apiGroups":["admissionregistration.k8s.io"],"resourceNames":["suture"],"resources":["validatingwebhookconfigurations"],"verbs":["get","watch","update"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-webhooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-webhooks}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-opt-ins
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To carry out a policy's blockedByPDB: DeleteUnready.
  - {"apiGroups":[""],"resources":["pods"],"verbs":["delete"]}
  # To see Argo Rollouts, which a policy may opt in.
  - {"apiGroups":["argoproj.io"],"resources":["rollouts"],"verbs":["list","watch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-opt-ins
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-opt-ins}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-runbooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To follow Runbooks.
  - {"apiGroups":["suture.dev"],"resources":["runbooks"],"verbs":["get","list","watch"]}
  # To make their runs, and to remove the old ones.
  - {"apiGroups":["suture.dev"],"resources":["runbookruns"],"verbs":["get","list","watch","create","delete"]}
  # To record alerts, and each step before it is taken.
  - {"apiGroups":["suture.dev"],"resources":["runbooks/status","runbookruns/status"],"verbs":["patch"]}
  # To act for a namespace's owners, with only what they have granted to this account.
  - {"apiGroups":[""],"resourceNames":["suture-runbook"],"resources":["serviceaccounts"],"verbs":["get","impersonate"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-runbooks
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-runbooks}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-escalation
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To follow Destinations. Those in suture-system hear of the whole cluster.
  - {"apiGroups":["suture.dev"],"resources":["destinations"],"verbs":["get","list","watch"]}
  # To remember which messages have been sent.
  - {"apiGroups":["suture.dev"],"resources":["destinations/status"],"verbs":["patch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-escalation
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-escalation}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-metrics-guard
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To learn who is asking for its metrics.
  - {"apiGroups":["authentication.k8s.io"],"resources":["tokenreviews"],"verbs":["create"]}
  # To learn whether they may have them.
  - {"apiGroups":["authorization.k8s.io"],"resources":["subjectaccessreviews"],"verbs":["create"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-metrics-guard
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-metrics-guard}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-metrics-reader
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To scrape Suture. Bind your own Prometheus to this role, if it has none like it.
  - {"nonResourceURLs":["/metrics"],"verbs":["get"]}
