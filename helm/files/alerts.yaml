# Prometheus alerts for every Kedge application. Load this file as it is, or let the chart install it.
# The chart relies on two things: each selector has job!="", which it narrows to the release, and each expression
# ends with its threshold, which values can replace. docs/runbook.md has a section for each alert.
groups:
  - name: kedge
    rules:
      - alert: KedgeStreamFailing
        expr: |
          sum by (namespace, job, component, source, stream) (rate(kedge_tuples_failed_total{job!=""}[5m]))
          / (
            sum by (namespace, job, component, source, stream) (rate(kedge_tuples_failed_total{job!=""}[5m]))
            + sum by (namespace, job, component, source, stream) (rate(kedge_tuples_acked_total{job!=""}[5m]))
          ) > 0.05
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.component }} fails {{ $value | humanizePercentage }} of its attempts on {{ $labels.source }}/{{ $labels.stream }}"

      - alert: KedgeCompleteLatencyHigh
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, job, spout, le) (rate(kedge_complete_latency_seconds_bucket{job!=""}[5m]))
          ) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "One record in 100 from {{ $labels.spout }} takes over {{ $value | humanizeDuration }} to finish"

      - alert: KedgeTuplesTimingOut
        expr: |
          sum by (namespace, job, component, source, stream) (
            increase(kedge_tuples_failed_total{job!="", reason="timeout"}[5m])
          ) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Tuples from {{ $labels.source }}/{{ $labels.stream }} keep timing out in {{ $labels.component }}"

      # Every replica reports the same number, or NaN while it does not know it. Where none knows it, as for a Source or
      # without the right to read the letters, those of the last 15 minutes stand in.
      - alert: KedgeDeadLetters
        expr: |
          (
            max by (namespace, job, spout) (max_over_time(kedge_dead_letters_waiting{job!=""}[2m]) >= 0)
            or sum by (namespace, job, spout) (increase(kedge_trees_total{job!="", outcome="dead_lettered"}[15m]))
          ) > 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.spout }} has about {{ $value | printf "%.0f" }} dead letters to look at'

      - alert: KedgeCommitStuck
        expr: |
          max by (namespace, job, spout) (kedge_acker_oldest_seconds{job!=""}) > 300
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A record has held up the commit of {{ $labels.spout }} for {{ $value | humanizeDuration }}"

      # The inner max counts a partition once while two replicas report it, as they do around a rebalance.
      - alert: KedgeLagGrowing
        expr: |
          (
            sum by (namespace, job, spout) (max by (namespace, job, spout, topic, partition) (kedge_source_lag{job!=""}))
            and deriv(
              sum by (namespace, job, spout) (max by (namespace, job, spout, topic, partition) (kedge_source_lag{job!=""}))[10m:1m]
            ) > 0
          ) > 10000
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.spout }} is {{ $value | humanize }} records behind, and falling further"

      - alert: KedgeBoltSaturated
        expr: |
          max by (namespace, job, component) (rate(kedge_task_busy_seconds_total{job!=""}[5m])) > 0.9
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A task of {{ $labels.component }} is busy {{ $value | humanizePercentage }} of the time"

      # The busiest task against the mean of the others. Skew does no harm until that task has real work.
      - alert: KedgeTaskSkew
        expr: |
          (
            max by (namespace, job, component) (rate(kedge_task_executed_total{job!=""}[5m]))
            * (count by (namespace, job, component) (rate(kedge_task_executed_total{job!=""}[5m])) - 1)
            / (
              sum by (namespace, job, component) (rate(kedge_task_executed_total{job!=""}[5m]))
              - max by (namespace, job, component) (rate(kedge_task_executed_total{job!=""}[5m]))
            )
            and max by (namespace, job, component) (rate(kedge_task_busy_seconds_total{job!=""}[5m])) > 0.5
          ) > 10
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "One task of {{ $labels.component }} gets far more tuples than the others"

      # A watermark that stands still falls behind by a second each second. One that is catching up does not.
      - alert: KedgeWatermarkStalled
        expr: |
          (
            min by (namespace, job, component) (kedge_watermark_lag_seconds{job!=""})
            and deriv(min by (namespace, job, component) (kedge_watermark_lag_seconds{job!=""} >= 0)[5m:30s]) > 0.9
          ) > 300
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "The watermark of {{ $labels.component }} has stopped, {{ $value | humanizeDuration }} behind the clock"

      - alert: KedgeBrokerUnreachable
        expr: |
          count by (namespace, job) (kedge_broker_reachable{job!=""} == 0) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} of the replicas of {{ $labels.job }} cannot reach Kafka"

      - alert: KedgeStateRolledBack
        expr: |
          count by (namespace, job) (kedge_state_rolled_back{job!=""} == 1) > 0
        labels:
          severity: critical
        annotations:
          summary: "The state store of {{ $labels.job }} has gone back in time, and work on state has stopped"

      # Every replica reports the whole outbox, or NaN while it does not know it.
      - alert: KedgeOutboxBehind
        expr: |
          max by (namespace, job, topic) (kedge_outbox_age_seconds{job!=""}) > 60
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A record has waited {{ $value | humanizeDuration }} in the outbox of {{ $labels.topic }}"

      - alert: KedgeOutboxStopped
        expr: |
          max by (namespace, job, topic) (kedge_outbox_stopped{job!=""}) > 0
        labels:
          severity: critical
        annotations:
          summary: "Publishing to {{ $labels.topic }} has stopped, because Kafka is ahead of its outbox"

      - alert: KedgeTroubled
        expr: |
          count by (namespace, job) (kedge_troubles{job!=""} > 0) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} of the replicas of {{ $labels.job }} list troubles in their health"

      # The loss is usually found at start-up, before the first scrape, so a counter that is new counts as a rise.
      - alert: KedgeOffsetsLost
        expr: |
          sum by (namespace, job, spout) (
            kedge_source_offsets_lost_total{job!=""} unless kedge_source_offsets_lost_total{job!=""} offset 1h
            or increase(kedge_source_offsets_lost_total{job!=""}[1h])
          ) > 0
        labels:
          severity: critical
        annotations:
          summary: "Kafka deleted records before {{ $labels.spout }} had read them"

      # Without metrics, none of the alerts above can fire.
      - alert: KedgeMetricsMissing
        expr: |
          count by (namespace, job) (
            last_over_time(kedge_acker_pending{job!=""}[6h]) unless on (job) kedge_acker_pending{job!=""}
          ) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "No replica of {{ $labels.job }} reports metrics"
