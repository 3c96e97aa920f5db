{{/* The policy on what can sleep, and its binding, from a name and perhaps annotations. */}}
{{- define "suture.sleepPolicy" }}
---
# RBAC cannot say which fields of a workload may be patched, so this does.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "suture.metadata" . }}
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
{{ include "suture.metadata" . }}
spec:
  policyName: {{ .name }}
  validationActions: [Deny]
{{- end }}
