# Two answers to Suture's own findings, for Deployments with the label runbooks: release-and-memory.
# See docs/examples/release-and-memory.md.
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: bad-release}
spec:
  mode: Enforce
  trigger:
    finding:
      cause: Release
      selector: {matchLabels: {runbooks: release-and-memory}}
  target: {kind: Deployment, nameFrom: trigger.name}
  # A kill for memory is the other Runbook's, each of whose steps is itself a new revision.
  when: trigger.?exit.orValue("") != "OOMKilled"
  steps:
    - name: ask
      approval: {message: "Roll back to the last revision that worked? Refuse if this release has migrated data."}
    # If the run fails after this, the bad release is still the worse of the two.
    - name: roll-back
      rollBack: {}
      keep: true
    - name: roll-out
      wait: {until: rolledOut(object)}
---
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: out-of-memory}
spec:
  mode: Enforce
  trigger:
    finding:
      exit: OOMKilled
      selector: {matchLabels: {runbooks: release-and-memory}}
  target: {kind: Deployment, nameFrom: trigger.name}
  when: trigger.container == "app"
  steps:
    # At the cap this fails the run at once, and does not sit out the rounds that are left.
    - name: below-the-cap
      wait:
        until: >-
          quantity(object.spec.template.spec.containers.filter(c, c.name == "app")[0].resources.limits.memory) < quantity("512Mi")
      timeout: 5s
    - name: double-the-limit
      patch:
        - path: /spec/template/spec/containers/name=app/resources/limits/memory
          valueFrom: >-
            asQuantity(math.least(quantity("512Mi"), 2.0 * quantity(
              object.spec.template.spec.containers.filter(c, c.name == "app")[0].resources.limits.memory)))
  verify:
    until: rolledOut(object) && !firing
    for: 2m
    timeout: 8m
    rounds: 5
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: suture-runbook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runbook-release-and-memory}
rules:
  # RBAC cannot select by label. If the Deployments are few, list them in resourceNames.
  - {apiGroups: [apps], resources: [deployments], verbs: [get, patch]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runbook-release-and-memory}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runbook-release-and-memory}
subjects: [{kind: ServiceAccount, name: suture-runbook}]
