# A resource of each kind, as clusters have them. Add to these, and never change one.
apiVersion: suture.dev/v1alpha1
kind: HealingPolicy
metadata: {name: web, namespace: shop}
spec:
  selector: {matchLabels: {tier: web}, matchExpressions: [{key: track, operator: NotIn, values: [canary]}]}
  mode: Enforce
  blockedByPDB: DeleteUnready
  scaleUp: Hold
  optInKinds: [StatefulSet]
  dependsOn: [service/db]
  thresholds: {unreadyFor: 30s, startWithin: 10m0s, steadyAfter: 1m30s, retryAfter: 45s, failuresToLatch: 2}
  maintenanceWindows: [{days: [Sat, Sun], start: "02:00", duration: 3h0m0s, timeZone: Europe/Rome}]
status:
  observedGeneration: 1
  conditions: [{type: Ready, status: "True", reason: Active, message: Suture has taken it in., observedGeneration: 1, lastTransitionTime: "2030-01-01T00:00:00Z"}]
---
apiVersion: suture.dev/v1alpha1
kind: ClusterHealingPolicy
metadata: {name: cluster}
spec:
  workloads: {namespaceSelector: {}, mode: Observe}
  nodes:
    mode: Enforce
    selector: {matchLabels: {pool: general}}
    rackLabel: example.test/rack
    poolLabel: pool
    ignoredConditions: [FrequentDockerRestart]
    faultConditions: [KernelDeadlock]
    badFor: 2m0s
    clearAfter: 10m0s
    handOff:
      mode: Enforce
      template: {apiVersion: example.test/v1, kind: RebootTemplate, namespace: ops, name: reboot}
      after: 5m0s
      timeout: 20m0s
  racks: {mode: Approve}
  budgets: {workloadPercent: 25, namespace: 10, cluster: 50, nodePercent: 5, massStopPercent: 20, namespaceRuns: 2, clusterRuns: 4}
  probes: {allowedHosts: ["*.example.test"]}
  escalation: {allowedHosts: [hooks.example.test]}
  outages: {scope: Namespace}
  holds: {exemptServiceAccounts: [ops/drainer]}
---
apiVersion: suture.dev/v1alpha1
kind: Pause
metadata: {name: namespace-shop}
spec: {namespace: shop, until: "2030-01-01T02:00:00Z", reason: migration}
---
apiVersion: suture.dev/v1alpha1
kind: WorkloadHealth
metadata:
  name: deployment-web
  namespace: shop
  annotations:
    suture.dev/manual-override: "true"
    suture.dev/health-journal: >-
      [{"v":1,"id":1,"time":"2030-01-01T00:01:00Z","action":"RESTART_POD","outcome":"Failed","cause":"Dependency","revision":"web-5d9c","reason":"RepairFailed",
      "outage":"shop","released":true,"targets":[{"name":"web-5d9c-a","uid":"a","node":"node-1","revision":"web-5d9c","op":"Evict","outcome":"Failed",
      "replacement":{"name":"web-5d9c-b","uid":"b","node":"node-2","revision":"web-5d9c"}}],"windowEnd":"2030-01-01T00:01:08Z","ended":"2030-01-01T00:02:00Z"},
      {"v":1,"id":2,"time":"2030-01-01T00:02:00Z","action":"LATCH","outcome":"Latched","cause":"Dependency","revision":"web-5d9c","reason":"Latched"}]
spec:
  workload: {kind: Deployment, name: web}
status:
  observedGeneration: 1
  updatedAt: "2030-01-01T00:02:00Z"
  phase: Degraded-Stabilized
  cause: Dependency
  culprit: {kind: Service, namespace: shop, name: db}
  summary: It has not recovered since service/db returned.
  evidence: [Pod web-5d9c-b exits with 1.]
  since: "2030-01-01T00:00:00Z"
  dependencies:
    - {kind: Service, namespace: shop, name: db, source: inferred, via: DB_HOST, fellAt: "2030-01-01T00:00:00Z", returnedAt: "2030-01-01T00:00:55Z"}
  vector:
    node: node-2
    pod: web-5d9c-b
    dimensions: [{name: blastRadius, value: 0.25, at: "2030-01-01T00:02:00Z", source: pods}, {name: memoryStall, unknown: The kernel does not report it.}]
    scores: [{name: resourcePressure, value: 0, at: "2030-01-01T00:02:00Z", source: kubelet}]
  action: RESTART_POD
  reason: Latched
  message: Replacing its pods has not helped.
  scaleUpHeldUntil: "2030-01-01T00:10:00Z"
  gates: [{gate: pause}, {gate: back_off, reason: BackingOff, message: The last attempt failed., until: "2030-01-01T00:02:30Z"}]
  mode: Enforce
  policy: {kind: HealingPolicy, name: web}
  revision: web-5d9c
  revisionSteady: true
  conditions: [{type: Stalled, status: "True", reason: Latched, message: Replacing its pods has not helped., lastTransitionTime: "2030-01-01T00:02:00Z"}]
---
apiVersion: suture.dev/v1alpha1
kind: WorkloadHealth
metadata:
  name: runbook-grow
  namespace: shop
  annotations:
    suture.dev/health-journal: >-
      [{"v":1,"id":1,"time":"2030-01-01T00:00:00Z","action":"RUN_RUNBOOK","outcome":"Failed","revision":"0f8e7d6c-1","reason":"RunFailed","ended":"2030-01-01T00:05:00Z"}]
spec:
  workload: {kind: Runbook, name: grow}
---
apiVersion: suture.dev/v1alpha1
kind: NodeHealth
metadata:
  name: node-1
  annotations:
    suture.dev/health-journal: >-
      [{"v":1,"id":1,"time":"2030-01-01T00:00:00Z","action":"CORDON_NODE","outcome":"Noted","cause":"Node","revision":"uid-1","reason":"Blamed","grounds":["Pods"]},
      {"v":1,"id":2,"time":"2030-01-01T00:05:00Z","action":"HAND_OFF","outcome":"Succeeded","cause":"Node","revision":"uid-1","reason":"HandedOff",
      "targets":[{"name":"reboot/node-1","uid":"uid-1","op":"Create","outcome":"Succeeded"}],
      "template":{"apiVersion":"example.test/v1","kind":"RebootTemplate","namespace":"ops","name":"reboot"},"windowEnd":"2030-01-01T00:05:08Z"}]
status:
  phase: Healing
  cause: Node
  blame: {grounds: [Pods], goodSince: "2030-01-01T00:08:00Z", peakBlastRadius: 0.8}
  affected: [{kind: Deployment, namespace: shop, name: web}]
  action: HAND_OFF
  reason: HandedOff
---
apiVersion: suture.dev/v1alpha1
kind: GroupHealth
metadata:
  name: rack-r1
  annotations:
    suture.dev/approval: '{"v":1,"action":"CORDON_RACK","nodes":["node-4","node-5"],"by":"on-call","expires":"2030-01-01T00:16:00Z"}'
    suture.dev/health-journal: >-
      [{"v":1,"id":1,"time":"2030-01-01T00:00:00Z","action":"CORDON_RACK","outcome":"Deferred","cause":"Rack","reason":"AwaitingApproval"}]
spec:
  group: {kind: Rack, name: r1}
status: {phase: Deferred, cause: Rack, action: CORDON_RACK, reason: AwaitingApproval, mode: Approve}
---
apiVersion: suture.dev/v1alpha1
kind: Destination
metadata: {name: on-call, namespace: shop}
spec:
  webhook: {url: "https://hooks.example.test/suture", tokenFrom: {name: hook, key: token}}
  reasons: [Latched]
  labels: {cluster: eu-1}
status:
  version: 1
  open: 1
  undelivered: 1
  messages:
    - id: 9f1c0e7a5b3d4c2e8a6f1b0d7c5e3a21
      subject: {kind: Deployment, namespace: shop, name: web}
      reason: Latched
      startedAt: "2030-01-01T00:02:00Z"
      state: Due
      details: {cause: Dependency, culprit: {kind: Service, namespace: shop, name: db}, summary: It has not recovered., advice: Mend it., tried: [RESTART_POD]}
---
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: grow, namespace: shop}
spec:
  trigger: {alert: {matchLabels: {alertname: Full}}}
  cooldown: 30m
  failuresToLatch: 2
  mode: Enforce
  target: {kind: Deployment, name: web}
  steps:
    - {name: ask, approval: {message: "Go on?"}, timeout: 2h}
    - {name: more, scale: {replicas: 0}, keep: true}
    - {name: mark, patch: [{path: /metadata/labels/size, value: large}]}
    - {name: restart, evict: {atOnce: 2}}
    - {name: back, rollBack: {}}
    - {name: settle, wait: {until: "true", for: 10s}}
  verify: {until: "true", timeout: 5m, rounds: 2}
status:
  firings: [{type: Alert, id: 0a1b2c3d4e, since: "2030-01-01T00:00:00Z", labels: {alertname: Full}, heardAt: "2030-01-01T00:00:05Z", run: grow-5f6e7d8c9b}]
---
apiVersion: suture.dev/v1alpha1
kind: RunbookRun
metadata: {name: grow-5f6e7d8c9b, namespace: shop, labels: {suture.dev/runbook: grow}}
spec:
  runbook: grow
  trigger: {type: Alert, id: 0a1b2c3d4e, since: "2030-01-01T00:00:00Z", labels: {alertname: Full}}
  approvals: [{step: ask, by: on-call}]
  cancelled: {}
status:
  format: 1
  phase: Undoing
  reason: RunUnderWay
  startedAt: "2030-01-01T00:00:06Z"
  setback: {reason: Cancelled, message: It was cancelled.}
  steps:
    - name: back
      kind: RollBack
      state: Done
      target: {apiVersion: apps/v1, kind: Deployment, name: web, uid: w}
      startedAt: "2030-01-01T00:01:00Z"
      endedAt: "2030-01-01T00:01:01Z"
      changed: true
      revisions: {from: web-77f4, to: web-5d9c}
      call: {outcome: Made, window: 1.1.7, until: "2030-01-01T00:01:08Z"}
    - {name: back, kind: RollBack, undoes: 0, state: Starting, startedAt: "2030-01-01T00:02:00Z", tries: 1}
---
apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata: {name: nights, namespace: dev, annotations: {suture.dev/awake-until: "2030-01-07T22:00:00Z"}}
spec:
  weekdays: 1-5
  wakeUpWeekdays: 1
  sleepAt: "20:00"
  wakeUpAt: "08:00"
  timeZone: Europe/Rome
  suspendStatefulSets: false
  suspendCronJobs: true
  excludeRef: [{apiVersion: apps/v1, kind: Deployment, name: gateway}, {matchLabels: {always: "on"}}]
  patches: [{target: {group: example.test, kind: Queue}, patch: "[{op: replace, path: /spec/size, value: 0}]"}]
status: {lastScheduleTime: "2030-01-07T19:00:00Z", operation: SLEEP, state: Asleep, nextAt: "2030-01-14T07:00:00Z", selected: 3, asleep: 2}
---
apiVersion: suture.dev/v1alpha1
kind: SleepRecord
metadata: {name: sleep, namespace: dev}
spec:
  format: 1
  asleep: true
  kinds: [{group: example.test, kind: Queue, idleSince: "2030-01-07T08:00:00Z"}]
  schedules: [{name: nights, timetable: X_eQ1jMJ, since: "2030-01-01T09:00:00Z", after: "2030-01-07T07:00:00Z", spell: "2030-01-07T19:00:00Z", done: true}]
  notes: [{object: deployment/api, reason: Paused, message: Repairs are paused.}]
