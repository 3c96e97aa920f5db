# For: promtool test rules. The scrape here has a namespace label of its own, as one that does not honour labels has.
rule_files: [../../../deploy/chart/monitoring/rules.yaml]
evaluation_interval: 1m
group_eval_order: [suture.records, suture.alerts]
tests:
  - name: a wake that is overdue is a ticket for its namespace, across a change of leader
    interval: 1m
    input_series:
      - {series: 'suture_sleep_objects_overdue{job="suture", instance="a", namespace="suture-system", exported_namespace="staging"}', values: 2x2 stale}
      - {series: 'suture_sleep_objects_overdue{job="suture", instance="b", namespace="suture-system", exported_namespace="staging"}', values: _ _ _ _ 2x3 0x5}
      - {series: 'suture_sleep_objects_overdue{job="suture", instance="b", namespace="suture-system", exported_namespace="demo"}', values: _ _ _ _ 0x9}
    promql_expr_test:
      - {eval_time: 4m, expr: &overdue 'count by (namespace) (ALERTS{alertname="SutureWakeOverdue", alertstate="firing"})', exp_samples: []}
      - {eval_time: 5m, expr: *overdue, exp_samples: [{labels: '{namespace="staging"}', value: 1}]}
      - {eval_time: 11m, expr: *overdue, exp_samples: []}

  - name: six replicas that sleep for ten minutes are one replica-hour
    interval: 1m
    input_series:
      - {series: 'suture_sleep_saved_replica_seconds_total{job="suture", instance="a", namespace="staging"}', values: 0+360x10}
    promql_expr_test:
      - eval_time: 10m
        expr: round(job_namespace:suture_sleep_saved_replica_hours:increase1d, 0.001)
        exp_samples: [{labels: '{job="suture", namespace="staging"}', value: 1}]
