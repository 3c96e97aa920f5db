# Pays for fast nodes only while the load needs them. See docs/examples/cost-and-latency.md.
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: to-dear-pool}
spec:
  mode: Enforce
  trigger:
    promql:
      query: histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket{app="api"}[2m])))
      when: value > 0.25
      for: 3m
  cooldown: 1h
  target: {kind: Deployment, name: api}
  when: object.spec.template.spec.nodeSelector.pool == "cheap"
  steps:
    - name: move-canary
      target: {kind: Deployment, name: api-canary}
      patch: [{path: /spec/template/spec/nodeSelector/pool, value: dear}]
    - name: roll-out-canary
      target: {kind: Deployment, name: api-canary}
      wait: {until: rolledOut(object)}
    # If the nodes are not what is slow, the run ends here, and has paid for one pod.
    - name: judge-canary
      wait:
        query: histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket{app="api", track="canary"}[2m])))
        until: value <= 0.25
        for: 3m
      timeout: 15m
    - name: move
      patch: [{path: /spec/template/spec/nodeSelector/pool, value: dear}]
    - name: roll-out
      wait: {until: rolledOut(object)}
---
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: to-cheap-pool}
spec:
  mode: Enforce
  trigger:
    # Latency is always good on the dear pool, so only the load can tell of slack. This is half of what the cheap pool can serve.
    promql:
      query: sum(rate(http_request_duration_seconds_count{app="api"}[2m]))
      when: value < 30.0
      for: 30m
  cooldown: 1h
  target: {kind: Deployment, name: api}
  when: object.spec.template.spec.nodeSelector.pool == "dear"
  steps:
    - name: move-canary
      target: {kind: Deployment, name: api-canary}
      patch: [{path: /spec/template/spec/nodeSelector/pool, value: cheap}]
    - name: roll-out-canary
      target: {kind: Deployment, name: api-canary}
      wait: {until: rolledOut(object)}
    # This lasts longer than the query's range, which at first still has requests that the dear pool served.
    - name: judge-canary
      wait:
        query: histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket{app="api", track="canary"}[2m])))
        until: value <= 0.25
        for: 5m
      timeout: 15m
    - name: move
      patch: [{path: /spec/template/spec/nodeSelector/pool, value: cheap}]
    - name: roll-out
      wait: {until: rolledOut(object)}
  # The move does not end the slack, so the trigger goes on firing. What counts is that the objective is still met.
  verify:
    query: histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket{app="api"}[2m])))
    until: value <= 0.25
    for: 5m
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: suture-runbook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runbook-cost-and-latency}
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [api, api-canary], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runbook-cost-and-latency}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runbook-cost-and-latency}
subjects: [{kind: ServiceAccount, name: suture-runbook}]
