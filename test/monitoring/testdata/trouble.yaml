# For: promtool test rules. Each check lists all the alerts that fire, so every other must stay quiet.
# It finds them by their job, as the on-call dashboard does.
rule_files: [../../../deploy/chart/monitoring/rules.yaml]
evaluation_interval: 1m
group_eval_order: [suture.records, suture.alerts]
tests:
  - name: no wait begins anew with a change of leader
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x62}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x3 0x58}
      - {series: 'suture_ring_leader{job="suture", instance="b"}', values: 0x4 1x57}
      - {series: 'suture_escalations{job="suture", instance="a", record="WorkloadHealth", reason="Latched"}', values: 2x3 stale}
      - {series: 'suture_escalations{job="suture", instance="b", record="WorkloadHealth", reason="Latched"}', values: _ _ _ _ _ 2x57}
      - {series: 'suture_escalations{job="suture", instance="a", record="WorkloadHealth", reason="BadRelease"}', values: 1x3 stale}
      - {series: 'suture_escalations{job="suture", instance="b", record="WorkloadHealth", reason="BadRelease"}', values: _ _ _ _ _ 1x57}
      - {series: 'suture_nodes_tainted{job="suture", instance="a"}', values: 2x3 0x58}
      - {series: 'suture_nodes_tainted{job="suture", instance="b"}', values: _ _ _ _ _ 2x57}
      - {series: 'suture_pods_stuck_on_finalizers{job="suture", instance="a"}', values: 1x3 0x58}
      - {series: 'suture_pods_stuck_on_finalizers{job="suture", instance="b"}', values: _ _ _ _ _ 1x57}
      - {series: 'suture_hot_key_changes{job="suture", instance="a", kind="Deployment", namespace="shop", name="web"}', values: 60x3 stale}
      - {series: 'suture_hot_key_changes{job="suture", instance="b", kind="Deployment", namespace="shop", name="web"}', values: _ _ _ _ _ 60x57}
    promql_expr_test:
      - {eval_time: 4m, expr: &firing 'count by (alertname) (ALERTS{alertstate="firing", job="suture"})', exp_samples: []}
      - {eval_time: 5m, expr: *firing, exp_samples: [{labels: '{alertname="SutureLatched"}', value: 1}]}
      - {eval_time: 29m, expr: *firing, exp_samples: [{labels: '{alertname="SutureLatched"}', value: 1}]}
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SutureLatched"}', value: 1}
          - {labels: '{alertname="SutureNeedsPerson"}', value: 1}
          - {labels: '{alertname="SutureFinalizersStuck"}', value: 1}
          - {labels: '{alertname="SutureHotKey"}', value: 1}
      - eval_time: 60m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SutureLatched"}', value: 1}
          - {labels: '{alertname="SutureNeedsPerson"}', value: 1}
          - {labels: '{alertname="SutureFinalizersStuck"}', value: 1}
          - {labels: '{alertname="SutureHotKey"}', value: 1}
          - {labels: '{alertname="SutureNodesTainted"}', value: 1}
    alert_rule_test:
      - eval_time: 30m
        alertname: SutureNeedsPerson
        exp_alerts:
          - exp_labels: {job: suture, severity: ticket, record: WorkloadHealth, reason: BadRelease}
            exp_annotations:
              summary: Something is failing that Suture cannot or may not mend.
              description: 1 WorkloadHealth records wait for a person, with the reason BadRelease.
              runbook: docs/alerts.md#sutureneedsperson

  - name: a rack and a shared outage page until they are seen to
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x32}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x32}
      - {series: 'suture_escalations{job="suture", instance="a", record="GroupHealth", reason="AwaitingApproval"}', values: 1x6 stale}
      - {series: 'suture_escalations{job="suture", instance="a", record="GroupHealth", reason="SharedOutage"}', values: 1x32}
      - {series: 'suture_escalations{job="suture", instance="a", record="WorkloadHealth", reason="MassStop"}', values: 40x32}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing, exp_samples: []}
      - {eval_time: 5m, expr: *firing, exp_samples: [{labels: '{alertname="SutureRackAwaitsApproval"}', value: 1}]}
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="SutureWideOutage"}', value: 1}]}
      - {eval_time: 32m, expr: *firing, exp_samples: [{labels: '{alertname="SutureWideOutage"}', value: 1}]}

  - name: trouble that passes is no news
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x32}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x32}
      - {series: 'suture_escalations{job="suture", instance="a", record="GroupHealth", reason="AwaitingApproval"}', values: 1 1 stale}
      - {series: 'suture_escalations{job="suture", instance="a", record="GroupHealth", reason="SharedOutage"}', values: 1x5 stale}
      - {series: 'suture_escalations{job="suture", instance="a", record="WorkloadHealth", reason="BadRelease"}', values: 1x20 stale}
      - {series: 'suture_nodes_tainted{job="suture", instance="a"}', values: 1x20 0x11}
      - {series: 'suture_pods_stuck_on_finalizers{job="suture", instance="a"}', values: 1x5 0x26}
      - {series: 'suture_hot_key_changes{job="suture", instance="a", kind="Deployment", namespace="shop", name="web"}', values: 200 70 25x30}
    promql_expr_test:
      - {eval_time: 5m, expr: *firing, exp_samples: []}
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - {eval_time: 32m, expr: *firing, exp_samples: []}

  - name: a total counts two leaders once, is 0 with nothing wrong, and is absent with no leader
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x2}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1 0 0}
      - {series: 'suture_ring_leader{job="suture", instance="b"}', values: 1 1 0}
      - {series: 'suture_workloads_in_trouble{job="suture", instance="a", reason="BackingOff"}', values: 2 stale}
      - {series: 'suture_workloads_in_trouble{job="suture", instance="a", reason="BadRelease"}', values: 1 stale}
      - {series: 'suture_workloads_in_trouble{job="suture", instance="b", reason="AttemptUnderWay"}', values: 2 stale}
      - {series: 'suture_workloads_in_trouble{job="suture", instance="b", reason="BadRelease"}', values: 1 stale}
    promql_expr_test:
      - eval_time: 0m
        expr: 'job:suture_workloads_in_trouble:sum + 0'
        exp_samples: [{labels: '{job="suture"}', value: 3}]
      - eval_time: 1m
        expr: 'job:suture_workloads_in_trouble:sum + 0'
        exp_samples: [{labels: '{job="suture"}', value: 0}]
      - eval_time: 2m
        expr: 'job:suture_workloads_in_trouble:sum + 0'
        exp_samples: []

  - name: a hot key keeps its own namespace, and not its target's
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x1}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x1}
      - {series: 'suture_hot_key_changes{job="suture", instance="a", kind="Deployment", name="web", namespace="suture-system", exported_namespace="shop"}', values: 9x1}
      - {series: 'suture_hot_key_changes{job="suture", instance="a", kind="Node", name="n", namespace="suture-system"}', values: 8x1}
    promql_expr_test:
      - eval_time: 0m
        expr: 'job_key:suture_hot_key_changes:max + 0'
        exp_samples: [{labels: '{job="suture", kind="Deployment", namespace="shop", name="web"}', value: 9}, {labels: '{job="suture", kind="Node", name="n"}', value: 8}]

  - name: dry runs in Observe, and the reviews that suture doctor causes, are no news
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x65}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x65}
      - {series: 'suture_evaluations_total{job="suture", instance="a", result="decided"}', values: 0+20x65}
      - {series: 'suture_workloads_in_trouble{job="suture", instance="a", phase="Deferred", cause="Pod", reason="ObserveMode"}', values: 30x65}
      - {series: 'suture_workloads_drifted{job="suture", instance="a", drift="unready"}', values: 30x65}
      - {series: 'suture_repairs_total{job="suture", instance="a", action="RESTART_POD", cause="Pod", outcome="Observed"}', values: 0+3x65}
      - {series: 'suture_admission_reviews_total{job="suture", instance="a", rule="window", verdict="no_window"}', values: 0+1x65}
    promql_expr_test:
      - {eval_time: 65m, expr: 'max_over_time(ALERTS[1h])', exp_samples: []}

  - name: a run that waits for approval is a ticket through a change of leader, and no rack's page
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x20}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x3 0x16}
      - {series: 'suture_ring_leader{job="suture", instance="b"}', values: 0x4 1x15}
      - {series: 'suture_runbook_escalations{job="suture", instance="a", reason="AwaitingApproval"}', values: 1x3 stale}
      - {series: 'suture_runbook_escalations{job="suture", instance="b", reason="AwaitingApproval"}', values: _ _ _ _ _ 1x7 stale}
    promql_expr_test:
      - {eval_time: 9m, expr: *firing, exp_samples: []}
      - {eval_time: 10m, expr: *firing, exp_samples: [{labels: '{alertname="SutureRunbookNeedsPerson"}', value: 1}]}
      - {eval_time: 15m, expr: *firing, exp_samples: []}

  - name: messages that wait are a ticket until they get through
    interval: 1m
    input_series:
      - {series: 'up{job="suture", instance="a"}', values: 1x25}
      - {series: 'suture_ring_leader{job="suture", instance="a"}', values: 1x25}
      - {series: 'suture_messages_undelivered{job="suture", instance="a"}', values: 2x17 0x7}
    promql_expr_test:
      - {eval_time: 14m, expr: *firing, exp_samples: []}
      - {eval_time: 15m, expr: *firing, exp_samples: [{labels: '{alertname="SutureMessagesUndelivered"}', value: 1}]}
      - {eval_time: 21m, expr: *firing, exp_samples: []}
