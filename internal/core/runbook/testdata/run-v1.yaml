# A run in its second round, whose leader died between a call and its outcome.
format: 1
phase: Running
reason: RunUnderWay
message: "Step double: It is changing configmap/settings."
startedAt: "2027-03-27T11:50:00Z"
procedure:
  mode: Enforce
  target: {kind: ConfigMap, name: settings}
  steps: [{name: double, patch: [{path: /data/size, valueFrom: "string(int(object.data.size) * 2)"}]}]
  verify: {until: "false", timeout: 1s, rounds: 2}
steps:
  - name: double
    kind: Patch
    state: Done
    target: {apiVersion: v1, kind: ConfigMap, name: settings, uid: u}
    startedAt: "2027-03-27T11:50:00Z"
    endedAt: "2027-03-27T11:50:01Z"
    changed: true
    changes: [{path: /data/size, from: '"1"', to: '"2"'}]
    call: {outcome: Made, window: 1.1.7, until: "2027-03-27T11:50:01Z"}
  - {name: verify, kind: Verify, state: Failed, startedAt: "2027-03-27T11:50:01Z", endedAt: "2027-03-27T11:50:03Z"}
  - name: double
    kind: Patch
    state: Running
    target: {apiVersion: v1, kind: ConfigMap, name: settings, uid: u}
    startedAt: "2027-03-27T11:50:03Z"
    deadline: "2027-03-27T12:00:04Z"
    changes: [{path: /data/size, from: '"2"', to: '"4"'}]
    call: {outcome: Intended, window: 1.1.9, until: "2027-03-27T11:50:11Z"}
