# For replicas that run outside the cluster. It is written from deploy/chart by: make manual
# RBAC cannot say which fields of a workload may be patched, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-only-sleeps-and-wakes
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [UPDATE], resources: [deployments, statefulsets]}
      - {apiGroups: [batch], apiVersions: [v1], operations: [UPDATE], resources: [cronjobs]}
  matchConditions:
    - name: by-suture
      expression: request.userInfo.username in ['system:serviceaccount:suture-system:suture', 'system:serviceaccount:suture-system:suture-uninstall']
  variables:
    - {name: before, expression: dyn(oldObject)}
    - {name: after, expression: dyn(object)}
    - name: field
      expression: "request.resource.resource == 'cronjobs' ? 'suspend' : 'replicas'"
    - name: atRest
      expression: "request.resource.resource == 'cronjobs' ? dyn(true) : dyn(0)"
    - name: saves
      expression: "!variables.before.metadata.?annotations[?'suture.dev/asleep'].hasValue() && variables.after.metadata.?annotations[?'suture.dev/asleep'].hasValue()"
    - name: restores
      expression: "variables.before.metadata.?annotations[?'suture.dev/asleep'].hasValue() && !variables.after.metadata.?annotations[?'suture.dev/asleep'].hasValue()"
  validations:
    - expression: >-
        [variables.before, variables.after].all(either,
          either.spec.all(key, key == variables.field || variables.before.spec[?key] == variables.after.spec[?key]) &&
          either.metadata.all(key, key in ['annotations', 'generation', 'managedFields'] || variables.before.metadata[?key] == variables.after.metadata[?key]) &&
          either.metadata.?annotations.orValue({}).all(key,
            key == 'suture.dev/asleep' || variables.before.metadata.?annotations[?key] == variables.after.metadata.?annotations[?key]))
      message: Suture changes nothing of a workload but spec.replicas or spec.suspend, and the annotation suture.dev/asleep
    - expression: >-
        variables.saves || variables.restores ||
        variables.before.metadata.?annotations[?'suture.dev/asleep'] == variables.after.metadata.?annotations[?'suture.dev/asleep']
      message: Suture never overwrites a saved value
    - expression: >-
        variables.before.spec[?variables.field] == variables.after.spec[?variables.field] ||
        variables.saves && variables.after.spec[?variables.field] == optional.of(variables.atRest) ||
        variables.restores && variables.before.spec[?variables.field] == optional.of(variables.atRest)
      message: Suture only brings a workload to rest as it adds suture.dev/asleep, and out of rest as it removes that
    - expression: "!variables.saves || !request.namespace.matches('^(kube-|openshift-|suture-system$)')"
      message: Suture puts nothing to sleep in a system namespace
    # It may have to put back a saved value that was wiped.
    - expression: >-
        !variables.saves || !request.userInfo.username.endsWith(':suture-uninstall') ||
        variables.before.spec[?variables.field] == optional.of(variables.atRest)
      message: An uninstall only wakes
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-only-sleeps-and-wakes
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-only-sleeps-and-wakes
  validationActions: [Deny]
---
# Removing kube-green deletes its CRD, unless its chart keeps that, and so every SleepInfo and the Secrets that they own.
# Helm goes by the manifest that it has stored, so no annotation on the CRD would stop it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: suture-keeps-sleepinfos
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apiextensions.k8s.io], apiVersions: [v1], operations: [DELETE], resources: [customresourcedefinitions], resourceNames: [sleepinfos.kube-green.com]}
  validations:
    - expression: "!oldObject.metadata.?annotations[?'suture.dev/shared'].hasValue()"
      message: >-
        Suture now uses this CRD, and to delete it deletes every SleepInfo and kube-green's saved values;
        if you mean that, first run: kubectl annotate crd sleepinfos.kube-green.com suture.dev/shared-
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: suture-keeps-sleepinfos
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
spec:
  policyName: suture-keeps-sleepinfos
  validationActions: [Deny]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: suture-sleep
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
rules:
  # To follow SleepInfos.
  - {"apiGroups":["kube-green.com"],"resources":["sleepinfos"],"verbs":["get","list","watch"]}
  # To say where each stands.
  - {"apiGroups":["kube-green.com"],"resources":["sleepinfos/status"],"verbs":["patch"]}
  # To remember where something is asleep.
  - {"apiGroups":["suture.dev"],"resources":["sleeprecords"],"verbs":["get","list","watch","create","update","delete"]}
  # To scale to zero and back. The policy suture-only-sleeps-and-wakes allows no other change.
  - {"apiGroups":["apps"],"resources":["deployments","statefulsets"],"verbs":["get","patch"]}
  # To suspend and resume, under the same policy.
  - {"apiGroups":["batch"],"resources":["cronjobs"],"verbs":["get","list","watch","patch"]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: suture-sleep
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: suture-sleep}
subjects:
  - {kind: ServiceAccount, namespace: suture-system, name: suture}
