apiVersion: suture.dev/v1alpha1
kind: SleepRecord
metadata: {name: sleep, namespace: dev}
spec:
  format: 1
  asleep: true
  kinds:
    - {group: example.test, kind: Queue}
  spares: {GyQry-Ip: {at: "2030-01-07T20:00:00Z", replicas: 5}}
  schedules:
    - name: nights
      timetable: X_eQ1jMJ
      since: "2030-01-01T09:00:00Z"
      spell: "2030-01-07T20:00:00Z"
      rested: kG9TTIvi
      takenOver: "2030-01-01T20:00:00Z"
