{{- if include "suture.sleeps" . }}
{{- include "suture.sleepPolicy" (dict "name" "suture-only-sleeps-and-wakes") }}
---
# Removing kube-green deletes its CRD, unless its chart keeps that, and so every SleepInfo and the Secrets that they own.
# Helm goes by the manifest that it has stored, so no annotation on the CRD would stop it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "suture.metadata" (dict "name" "suture-keeps-sleepinfos") }}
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
{{ include "suture.metadata" (dict "name" "suture-keeps-sleepinfos") }}
spec:
  policyName: suture-keeps-sleepinfos
  validationActions: [Deny]
{{- end }}
