# Doubles a cache that misses too often, and takes that back if it does not help. See docs/examples/cache-pressure.md.
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: cache-pressure}
spec:
  mode: Enforce
  trigger:
    alert: {matchLabels: {alertname: CachePressure}}
  cooldown: 30m
  target: {kind: Deployment, name: cache}
  steps:
    - name: enlarge
      patch:
        - path: /spec/template/spec/containers/name=cache/env/name=CACHE_ENTRIES/value
          # The cap is what the container's memory limit has room for.
          valueFrom: >-
            string(math.least(100000, 2 * int(
              object.spec.template.spec.containers.filter(c, c.name == "cache")[0]
                .env.filter(e, e.name == "CACHE_ENTRIES")[0].value)))
    - name: roll-out
      wait: {until: rolledOut(object)}
  # The new pods start cold, so the alert needs time to clear.
  verify: {timeout: 20m}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: suture-runbook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runbook-cache-pressure}
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [cache], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runbook-cache-pressure}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runbook-cache-pressure}
subjects: [{kind: ServiceAccount, name: suture-runbook}]
