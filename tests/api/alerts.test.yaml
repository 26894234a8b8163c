# For `promtool test rules`. In each case the instance "bad" must raise the alert, and no other may.
rule_files:
  - ../../docker/alerts.yaml
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="navd",instance="bad"}', values: "1 1 0 0 0" }
      - { series: 'up{job="navd",instance="restarted"}', values: "1 1 1 1 0" }
    alert_rule_test:
      - eval_time: 4m
        alertname: NavdDown
        exp_alerts:
          - exp_labels: { job: navd, instance: bad, severity: page }
            exp_annotations: { summary: bad does not answer }

  - interval: 1m
    input_series:
      - { series: 'navd_memory_bytes{instance="bad"}', values: "90+0x10" }
      - { series: 'navd_memory_limit_bytes{instance="bad"}', values: "100+0x10" }
      - { series: 'navd_memory_bytes{instance="roomy"}', values: "70+0x10" }
      - { series: 'navd_memory_limit_bytes{instance="roomy"}', values: "100+0x10" }
      - { series: 'navd_memory_bytes{instance="unlimited"}', values: "90+0x10" }
      - { series: 'navd_memory_limit_bytes{instance="unlimited"}', values: "0+0x10" }
    alert_rule_test:
      - eval_time: 10m
        alertname: NavdMemoryNearlyFull
        exp_alerts:
          - exp_labels: { instance: bad, severity: warning }
            exp_annotations: { summary: bad uses over 80% of --max-memory }

  - interval: 1m
    input_series:
      - { series: 'navd_refusals_total{instance="bad",limit="max-queue"}', values: "0+0x8 1 1" }
      - { series: 'navd_refusals_total{instance="over",limit="max-queue"}', values: "0 7+0x9" }
    alert_rule_test:
      - eval_time: 10m
        alertname: NavdRefusesRequests
        exp_alerts:
          - exp_labels: { instance: bad, limit: max-queue, severity: warning }
            exp_annotations: { summary: bad refuses requests at the limit max-queue }

  - interval: 1m
    input_series:
      - series: navd_request_duration_seconds_bucket{instance="bad",method="Batch",le="0.05"}
        values: "0+980x10"
      - series: navd_request_duration_seconds_count{instance="bad",method="Batch"}
        values: "0+1000x10"
      - series: navd_request_duration_seconds_bucket{instance="fast",method="Batch",le="0.05"}
        values: "0+999x10"
      - series: navd_request_duration_seconds_count{instance="fast",method="Batch"}
        values: "0+1000x10"
      - series: navd_request_duration_seconds_count{instance="fast",method="BakeGrid"}
        values: "0+100x10"
    alert_rule_test:
      - eval_time: 10m
        alertname: NavdTicksAreSlow
        exp_alerts:
          - exp_labels: { instance: bad, severity: page }
            exp_annotations: { summary: Over 1% of the ticks on bad take more than 50 ms }

  - interval: 1m
    input_series:
      - { series: 'navd_agent_events_total{instance="bad",kind="STUCK"}', values: "0+20x30" }
      - { series: 'navd_agents{instance="bad"}', values: "100+0x30" }
      - { series: 'navd_agent_events_total{instance="busy",kind="STUCK"}', values: "0+20x30" }
      - { series: 'navd_agent_events_total{instance="busy",kind="ARRIVED"}', values: "0+900x30" }
      - { series: 'navd_agents{instance="busy"}', values: "1000+0x30" }
    alert_rule_test:
      - eval_time: 30m
        alertname: NavdAgentsAreStuck
        exp_alerts:
          - exp_labels: { instance: bad, severity: warning }
            exp_annotations:
              summary: The average agent on bad gets stuck more than once in 10 minutes

  - interval: 1m
    input_series:
      - { series: 'navd_failed_levels{instance="bad"}', values: "0 1 1" }
      - { series: 'navd_failed_levels{instance="mended"}', values: "0 1 0" }
    alert_rule_test:
      - eval_time: 2m
        alertname: NavdLevelDidNotReload
        exp_alerts:
          - exp_labels: { instance: bad, severity: warning }
            exp_annotations: { summary: bad could not reload a map file; its log says why }
