# The account that Suture runs as. It can read no Secret but its own two, change no workload, change nothing of a node but
# its own taint, and change nothing of its webhooks but where they are and whom they trust.
apiVersion: v1
kind: Namespace
metadata:
  name: suture-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: suture
  namespace: suture-system
---
# The permission to create pods, below, is for dry runs alone. RBAC cannot say that, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-creates-no-pod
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
spec:
  policyName: suture-creates-no-pod
  validationActions: [Deny]
---
# Nor can RBAC say which fields of a node may be patched.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-changes-only-its-taint
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [nodes]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username == 'system:serviceaccount:suture-system:suture'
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
spec:
  policyName: suture-changes-only-its-taint
  validationActions: [Deny]
---
# Nor can RBAC confine create to a name. A Secret of the right type would be filled with any account's token.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-writes-only-its-secrets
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
spec:
  policyName: suture-writes-only-its-secrets
  validationActions: [Deny]
---
# Whoever may rewrite a webhook may read, and block, every write to the cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-only-points-its-webhooks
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
spec:
  policyName: suture-only-points-its-webhooks
  validationActions: [Deny]
---
# `suture run` checks each of these rules as it starts.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture
rules:
  # To see failures, and to look at a pod again just before it is removed.
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [apps], resources: [deployments, daemonsets, replicasets, statefulsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
  # To learn why a pod cannot be created, placed or started.
  - {apiGroups: [""], resources: [events, persistentvolumeclaims], verbs: [list, watch]}
  # To see whether what a workload needs is up.
  - {apiGroups: [""], resources: [services], verbs: [list, watch]}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
  # To ask, by a dry run of the owner's template, whether a replacement would be admitted.
  - {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [get]}
  - {apiGroups: [""], resources: [pods], verbs: [create]}
  - {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
  # To look for a pause just before a repair.
  - {apiGroups: [suture.dev], resources: [pauses], verbs: [get]}
  # To repair.
  - {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
  # To see nodes, and to add and lift the taint.
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
  # To follow policies, and to keep records.
  - {apiGroups: [suture.dev], resources: [healingpolicies, clusterhealingpolicies, pauses], verbs: [list, watch]}
  - {apiGroups: [suture.dev], resources: [workloadhealths, nodehealths, grouphealths], verbs: [get, list, watch, create, patch, delete]}
  - apiGroups: [suture.dev]
    resources: [healingpolicies/status, clusterhealingpolicies/status, pauses/status, workloadhealths/status, nodehealths/status, grouphealths/status]
    verbs: [patch]
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# To find dependencies that a pod takes from a ConfigMap by envFrom or configMapKeyRef. Suture runs without it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-configmaps
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-configmaps
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-configmaps}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# To see an autoscaler that would add replicas to a workload that cannot use them. Suture runs without it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-autoscalers
rules:
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-autoscalers
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-autoscalers}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# To point its webhooks at the leader, and again whenever their manifest is applied. It is needed only with deploy/webhooks.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-webhooks
rules:
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [suture], verbs: [get, watch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-webhooks
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-webhooks}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# Suture runs without these. Each serves one opt-in of a policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-opt-ins
rules:
  # blockedByPDB: DeleteUnready
  - {apiGroups: [""], resources: [pods], verbs: [delete]}
  # optInKinds: [Rollout]
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-opt-ins
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-opt-ins}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
# To see that a node has stopped renewing its Lease.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture
  namespace: kube-node-lease
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture
  namespace: kube-node-lease
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture
  namespace: suture-system
rules:
  # To elect the replica that may act.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [suture], verbs: [get, update]}
  # To keep the fence, and the public key that the leader's windows are checked with.
  - {apiGroups: [""], resources: [secrets], resourceNames: [suture-fence], verbs: [get, update]}
  # To keep the authority by which replicas know each other, and the API server knows them.
  - {apiGroups: [""], resources: [secrets], resourceNames: [suture-ca], verbs: [get, update]}
  # To make those two. The policy suture-writes-only-its-secrets allows no other.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture
  namespace: suture-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
