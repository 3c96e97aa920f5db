# The account that Suture runs as. It can read no Secret, change no workload, and change nothing of a node but its own taint.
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
# To elect the replica that may act.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: suture
  namespace: suture-system
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [suture], verbs: [get, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: suture
  namespace: suture-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: suture}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
