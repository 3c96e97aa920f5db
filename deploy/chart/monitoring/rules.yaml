# Suture's recording and alert rules. docs/alerts.md has the objectives, and an entry for each alert.
groups:
  - name: suture.records
    rules:
      - record: job:suture_ring_leader:sum
        expr: sum by (job) (suture_ring_leader{job="suture"})
      # With no replica to scrape, none leads.
      - record: job:suture_ring_leaderless:bool
        expr: (job:suture_ring_leader:sum == bool 0) or absent(job:suture_ring_leader:sum{job="suture"})
      # A new process may lead before its first scrape, so its counter of changes is never seen to rise. Its time of taking over is seen.
      - record: job:suture_ring_leader_since_timestamp_seconds:max
        expr: max by (job) (suture_ring_leader_since_timestamp_seconds{job="suture"} > 0)
      - record: job:suture_ring_leader_changes:increase1h
        expr: changes(job:suture_ring_leader_since_timestamp_seconds:max[1h])

      # Scrapes are not simultaneous, so an old and a new leader may both show: hence max. A total is 0 only on a leader's word.
      - record: job:suture_workloads_in_trouble:sum
        expr: max by (job) (sum by (job, instance) (suture_workloads_in_trouble{job="suture"}) or 0 * (suture_ring_leader{job="suture"} == 1))
      - record: job:suture_escalations:sum
        expr: max by (job) (sum by (job, instance) (suture_escalations{job="suture"}) or 0 * (suture_ring_leader{job="suture"} == 1))
      # The two minutes span a change of leader, which would otherwise start each alert's wait anew.
      - record: job_record_reason:suture_escalations:max2m
        expr: max by (job, record, reason) (max_over_time(suture_escalations{job="suture"}[2m]))
      # Where the target has a namespace label of its own, Prometheus renames the key's.
      - record: job_key:suture_hot_key_changes:max
        expr: |
          topk by (job) (10,
            max by (job, kind, name) (suture_hot_key_changes{job="suture", kind="Node"})
            or max by (job, kind, namespace, name) (
              label_replace(suture_hot_key_changes{job="suture", kind!="Node"}, "namespace", "$1", "exported_namespace", "(.+)")))
      - record: job_namespace:suture_sleep_saved_replica_hours:increase1d
        expr: |
          sum by (job, namespace) (
            label_replace(increase(suture_sleep_saved_replica_seconds_total{job="suture"}[1d]), "namespace", "$1", "exported_namespace", "(.+)")) / 3600

      # A burn rate is the share that is bad, over the share that may be. 99% of evaluations decide.
      - record: job_slo:suture_budget_burn:rate5m
        labels: {slo: evaluation}
        expr: |
          sum by (job) (increase(suture_evaluations_total{job="suture", result!="decided"}[5m]))
          / clamp_min(sum by (job) (increase(suture_evaluations_total{job="suture"}[5m])), 1) / 0.01
      - record: job_slo:suture_budget_burn:rate1h
        labels: {slo: evaluation}
        expr: |
          sum by (job) (increase(suture_evaluations_total{job="suture", result!="decided"}[1h]))
          / clamp_min(sum by (job) (increase(suture_evaluations_total{job="suture"}[1h])), 1) / 0.01
      - record: job_slo:suture_budget_burn:rate6h
        labels: {slo: evaluation}
        expr: |
          sum by (job) (increase(suture_evaluations_total{job="suture", result!="decided"}[6h]))
          / clamp_min(sum by (job) (increase(suture_evaluations_total{job="suture"}[6h])), 1) / 0.01
      # A replica leads 99% of the time. That is of the whole window, or a new install's first minute would be most of it.
      - record: job_slo:suture_budget_burn:rate5m
        labels: {slo: leader}
        expr: clamp_max(sum_over_time(job:suture_ring_leaderless:bool[5m:30s]) / 10, 1) / 0.01
      - record: job_slo:suture_budget_burn:rate1h
        labels: {slo: leader}
        expr: clamp_max(sum_over_time(job:suture_ring_leaderless:bool[1h:30s]) / 120, 1) / 0.01
      - record: job_slo:suture_budget_burn:rate6h
        labels: {slo: leader}
        expr: clamp_max(sum_over_time(job:suture_ring_leaderless:bool[6h:30s]) / 720, 1) / 0.01
      # 90% of what is healed is so in 10 minutes. Other causes last as long as an outage or a release. Prometheus 3 writes 600.0.
      - record: job_slo:suture_budget_burn:rate5m
        labels: {slo: remediation}
        expr: |
          (sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[5m]))
            - sum by (job) (increase(suture_time_to_remediate_seconds_bucket{job="suture", cause=~"Pod|Node", le=~"600|600.0"}[5m])))
          / clamp_min(sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[5m])), 1) / 0.1
      - record: job_slo:suture_budget_burn:rate1h
        labels: {slo: remediation}
        expr: |
          (sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[1h]))
            - sum by (job) (increase(suture_time_to_remediate_seconds_bucket{job="suture", cause=~"Pod|Node", le=~"600|600.0"}[1h])))
          / clamp_min(sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[1h])), 1) / 0.1
      - record: job_slo:suture_budget_burn:rate6h
        labels: {slo: remediation}
        expr: |
          (sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[6h]))
            - sum by (job) (increase(suture_time_to_remediate_seconds_bucket{job="suture", cause=~"Pod|Node", le=~"600|600.0"}[6h])))
          / clamp_min(sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[6h])), 1) / 0.1

  - name: suture.alerts
    rules:
      - alert: SutureAbsent
        expr: absent(up{job="suture"} == 1)
        for: 5m
        labels: {severity: page, job: suture} # absent() takes no label from a comparison
        annotations:
          summary: No replica of Suture can be scraped.
          description: Either Suture is down and heals nothing, or its other alerts are blind.
          runbook: docs/alerts.md#sutureabsent
      - alert: SutureNoLeader
        expr: job:suture_ring_leader:sum == 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: No replica of Suture leads.
          description: Nothing is repaired, and no taint is lifted.
          runbook: docs/alerts.md#suturenoleader
      - alert: SutureTwoLeaders
        expr: job:suture_ring_leader:sum > 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: More than one replica of Suture says that it leads.
          description: '{{ $value }} replicas say so, and may each spend the repair budgets.'
          runbook: docs/alerts.md#suturetwoleaders
      - alert: SutureNotEvaluating
        expr: |
          sum by (job) (rate(suture_evaluations_total{job="suture"}[5m])) == 0
          and on (job) job:suture_ring_leader:sum > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Suture's leader has stopped evaluating.
          description: It holds the Lease and repairs nothing, so no other replica takes over.
          runbook: docs/alerts.md#suturenotevaluating
      # A leader that stays away has its own page.
      - alert: SutureBudgetBurnsFast
        expr: |
          job_slo:suture_budget_burn:rate1h{slo!="remediation"} > 14.4 and job_slo:suture_budget_burn:rate5m > 14.4
          unless on (job) min_over_time(job:suture_ring_leaderless:bool[3m]) == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Suture is spending an error budget fast.
          description: The {{ $labels.slo }} objective has used over 2% of its 30-day budget in an hour, and goes on.
          runbook: docs/alerts.md#suturebudgetburnsfast
      # It may turn well for a moment again and again.
      - alert: SutureControlPlaneSick
        expr: avg_over_time(max by (job) (suture_control_plane_sick{job="suture"} * suture_ring_leader{job="suture"})[5m:30s]) > 0.5
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Suture is read-only, as the control plane is sick.
          description: etcd is slow, or the API server throttles or fails, so no repair begins.
          runbook: docs/alerts.md#suturecontrolplanesick
      - alert: SutureWideOutage
        expr: max by (job) (job_record_reason:suture_escalations:max2m{reason=~"SharedOutage|MassStop"}) > 0
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Many workloads fail together, and Suture cannot tell why.
          description: Something that they share is likely down. Suture holds back but for a canary.
          runbook: docs/alerts.md#suturewideoutage
      - alert: SutureRackAwaitsApproval
        expr: max by (job) (job_record_reason:suture_escalations:max2m{reason="AwaitingApproval"}) > 0
        for: 5m
        labels: {severity: page}
        annotations:
          summary: A rack is blamed, and waits for approval to be tainted.
          description: Until a person approves, replacements may land on the rest of the rack.
          runbook: docs/alerts.md#suturerackawaitsapproval
      - alert: SutureLatched
        expr: job_record_reason:suture_escalations:max2m{reason="Latched"} > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Repairs have failed, and Suture has stopped trying.
          description: '{{ $value }} {{ $labels.record }} records are latched until there is a new revision or an override.'
          runbook: docs/alerts.md#suturelatched
      - alert: SutureNeedsPerson
        expr: job_record_reason:suture_escalations:max2m{reason!~"SharedOutage|MassStop|AwaitingApproval|Latched"} > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Something is failing that Suture cannot or may not mend.
          description: '{{ $value }} {{ $labels.record }} records wait for a person, with the reason {{ $labels.reason }}.'
          runbook: docs/alerts.md#sutureneedsperson
      - alert: SutureRunbookNeedsPerson
        expr: max by (job, reason) (max_over_time(suture_runbook_escalations{job="suture"}[2m])) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A Runbook has failed, waits for approval, or cannot run.
          description: '{{ $value }} Runbooks wait for a person, with the reason {{ $labels.reason }}.'
          runbook: docs/alerts.md#suturerunbookneedsperson
      - alert: SutureMessagesUndelivered
        expr: max by (job) (max_over_time(suture_messages_undelivered{job="suture"}[2m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Suture cannot get its messages through to a Destination.
          description: '{{ $value }} messages wait, so someone who is needed may not know.'
          runbook: docs/alerts.md#suturemessagesundelivered
      - alert: SutureWakeOverdue
        expr: |
          max by (job, namespace) (
            label_replace(max_over_time(suture_sleep_objects_overdue{job="suture"}[2m]), "namespace", "$1", "exported_namespace", "(.+)")) > 0
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Suture cannot wake what it has put to sleep.
          description: '{{ $value }} objects in {{ $labels.namespace }} should be awake, and are not.'
          runbook: docs/alerts.md#suturewakeoverdue
      - alert: SutureNodesTainted
        expr: max by (job) (max_over_time(suture_nodes_tainted{job="suture"}[2m])) > 0
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: Nodes have had Suture's taint for an hour.
          description: '{{ $value }} nodes take no new pods. Suture does not mend nodes.'
          runbook: docs/alerts.md#suturenodestainted
      - alert: SutureFinalizersStuck
        expr: max by (job) (max_over_time(suture_pods_stuck_on_finalizers{job="suture"}[2m])) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Finalizers keep deleted pods from going.
          description: '{{ $value }} pods are stuck terminating. A StatefulSet makes no other in their place.'
          runbook: docs/alerts.md#suturefinalizersstuck
      - alert: SutureHotKey
        expr: max_over_time(job_key:suture_hot_key_changes:max[2m]) >= 30
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: A workload or a node keeps changing.
          description: '{{ $labels.kind }} {{ $labels.name }} has changed 30 times a minute or more for half an hour.'
          runbook: docs/alerts.md#suturehotkey
      - alert: SutureBudgetBurnsSlowly
        expr: job_slo:suture_budget_burn:rate6h{slo!="remediation"} > 3 and job_slo:suture_budget_burn:rate1h > 3
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Suture is spending an error budget faster than it may.
          description: At this pace the {{ $labels.slo }} objective uses up its 30-day budget in 10 days or less.
          runbook: docs/alerts.md#suturebudgetburnsslowly
      # Incidents are few, and one says little.
      - alert: SutureRemediationSlow
        expr: |
          job_slo:suture_budget_burn:rate6h{slo="remediation"} > 3
          and on (job) sum by (job) (increase(suture_time_to_remediate_seconds_count{job="suture", cause=~"Pod|Node"}[6h])) >= 5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Suture takes too long to heal workloads.
          description: Over 30% of the faults of pods and nodes that it healed in six hours took over 10 minutes.
          runbook: docs/alerts.md#sutureremediationslow
      # An upgrade of five replicas may take five changes.
      - alert: SutureLeaderFlapping
        expr: job:suture_ring_leader_changes:increase1h >= 6
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: Suture's leader keeps changing.
          description: It has changed {{ $value }} times in an hour.
          runbook: docs/alerts.md#sutureleaderflapping
      - alert: SutureReplicaNotReady
        expr: |
          (up{job="suture"} == 0 or suture_ring_ready{job="suture"} == 0)
          and on (job) job:suture_ring_leader:sum > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: A replica of Suture is down, or out of its ring.
          description: '{{ $labels.instance }} could not take over, so the ring bears one loss fewer.'
          runbook: docs/alerts.md#suturereplicanotready
      - alert: SutureThrottled
        expr: |
          sum by (job) (rate(suture_api_requests_total{job="suture", answer="throttled"}[5m]))
          / sum by (job) (rate(suture_api_requests_total{job="suture"}[5m])) > 0.01
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The API server throttles Suture.
          description: Over 1% of its calls get a 429 that comes of no disruption budget or webhook.
          runbook: docs/alerts.md#suturethrottled
      # A record that is refused spends no budget, and can tell of no escalation.
      - alert: SutureCallsFail
        expr: sum by (job) (rate(suture_errors_total{job="suture"}[5m])) > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Suture's calls keep failing.
          description: Some have failed in each five minutes of half an hour. A workload whose record cannot be written is not repaired.
          runbook: docs/alerts.md#suturecallsfail
      - alert: SutureBacklog
        expr: max by (job) (max_over_time(suture_queue_depth{job="suture", state="waiting"}[2m])) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Suture has more to write than it has room for.
          description: '{{ $value }} subjects wait for a later evaluation, so their repairs or records are late.'
          runbook: docs/alerts.md#suturebacklog
