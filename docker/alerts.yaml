# Prometheus alert rules for navd. Add this file to rule_files, and scrape navd as the job "navd".
groups:
  - name: navd
    rules:
      - alert: NavdDown
        expr: up{job="navd"} == 0
        for: 1m
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: NavdMemoryNearlyFull
        expr: navd_memory_bytes / (navd_memory_limit_bytes > 0) > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} uses over 80% of --max-memory"

      - alert: NavdRefusesRequests
        expr: increase(navd_refusals_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refuses requests at the limit {{ $labels.limit }}"

      # 50 ms is a whole tick at 20 a second.
      - alert: NavdTicksAreSlow
        expr: |
          sum by (instance) (rate(navd_request_duration_seconds_bucket{method=~"StepCrowd|Batch",le="0.05"}[5m]))
            / sum by (instance) (rate(navd_request_duration_seconds_count{method=~"StepCrowd|Batch"}[5m]))
            < 0.99
        for: 5m
        labels:
          severity: page
        annotations:
          summary: "Over 1% of the ticks on {{ $labels.instance }} take more than 50 ms"

      - alert: NavdAgentsAreStuck
        expr: |
          increase(navd_agent_events_total{kind="STUCK"}[10m])
            / ignoring (kind) (avg_over_time(navd_agents[10m]) > 0)
            > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The average agent on {{ $labels.instance }} gets stuck more than once in 10 minutes"

      - alert: NavdLevelDidNotReload
        expr: navd_failed_levels > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} could not reload a map file; its log says why"
