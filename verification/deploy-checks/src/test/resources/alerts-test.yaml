# For promtool test rules. Series have one sample a minute; "0+60x30" is a counter that rises by one a second.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a stream fails a fifth of its attempts
    interval: 1m
    input_series:
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="exception"}'
        values: 0+60x30
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="b", component="etl", source="orders", stream="default", reason="timeout"}'
        values: 0+60x30
      - series: 'kedge_tuples_acked_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 0+480x30
    alert_rule_test:
      - {alertname: KedgeStreamFailing, eval_time: 8m, exp_alerts: []}
      - alertname: KedgeStreamFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: etl, source: orders, stream: default, severity: warning}
            exp_annotations: {summary: "etl fails 20% of its attempts on orders/default"}

  - name: a stream fails every attempt, in an outage
    interval: 1m
    input_series:
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="exception"}'
        values: 0+6x30
      - series: 'kedge_tuples_acked_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 500+0x30
    alert_rule_test:
      - alertname: KedgeStreamFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: etl, source: orders, stream: default, severity: warning}
            exp_annotations: {summary: "etl fails 100% of its attempts on orders/default"}

  - name: a quiet replica fails often, but the stream as a whole does not
    interval: 1m
    input_series:
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="exception"}'
        values: 0+6x30
      - series: 'kedge_tuples_acked_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 0+6x30
      - series: 'kedge_tuples_acked_total{namespace="prod", job="prod/shop", instance="b", component="etl", source="orders", stream="default"}'
        values: 0+6000x30
    alert_rule_test:
      - {alertname: KedgeStreamFailing, eval_time: 20m, exp_alerts: []}

  - name: a tenth of the records are slow
    interval: 1m
    input_series:
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="1.0"}'
        values: 0+900x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="10.0"}'
        values: 0+1000x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="+Inf"}'
        values: 0+1000x30
    alert_rule_test:
      - alertname: KedgeCompleteLatencyHigh
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: warning}
            exp_annotations: {summary: "One record in 100 from orders takes over 9.1s to finish"}

  - name: the slow records are too few over both replicas
    interval: 1m
    input_series:
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="1.0"}'
        values: 0+0x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="10.0"}'
        values: 0+5x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="a", spout="orders", le="+Inf"}'
        values: 0+5x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="b", spout="orders", le="1.0"}'
        values: 0+1000x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="b", spout="orders", le="10.0"}'
        values: 0+1000x30
      - series: 'kedge_complete_latency_seconds_bucket{namespace="prod", job="prod/shop", instance="b", spout="orders", le="+Inf"}'
        values: 0+1000x30
    alert_rule_test:
      - {alertname: KedgeCompleteLatencyHigh, eval_time: 20m, exp_alerts: []}

  - name: tuples keep timing out
    interval: 1m
    input_series:
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="timeout"}'
        values: 0+1x30
    alert_rule_test:
      - alertname: KedgeTuplesTimingOut
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: etl, source: orders, stream: default, severity: warning}
            exp_annotations: {summary: "Tuples from orders/default keep timing out in etl"}

  - name: one burst of timeouts, and exceptions that go on
    interval: 1m
    input_series:
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="timeout"}'
        values: 0 0 0 40+0x30
      - series: 'kedge_tuples_failed_total{namespace="prod", job="prod/shop", instance="a", component="etl", source="orders", stream="default", reason="exception"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: KedgeTuplesTimingOut, eval_time: 7m, exp_alerts: []}
      - {alertname: KedgeTuplesTimingOut, eval_time: 14m, exp_alerts: []}

  - name: five letters wait through a restart, until they are replayed
    interval: 1m
    input_series:
      - series: 'kedge_dead_letters_waiting{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 0x4 5x24 NaN 5x9 0x9
      - series: 'kedge_dead_letters_waiting{namespace="prod", job="prod/shop", instance="b", spout="orders"}'
        values: 0x4 5x14 NaN+0x29
      - series: 'kedge_trees_total{namespace="prod", job="prod/shop", instance="a", spout="orders", outcome="dead_lettered"}'
        values: 0x4 4x24 0x8 1x11
    alert_rule_test:
      - {alertname: KedgeDeadLetters, eval_time: 4m, exp_alerts: []}
      - alertname: KedgeDeadLetters
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: warning}
            exp_annotations: {summary: "orders has about 5 dead letters to look at"}
      - alertname: KedgeDeadLetters
        eval_time: 30m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: warning}
            exp_annotations: {summary: "orders has about 5 dead letters to look at"}
      - {alertname: KedgeDeadLetters, eval_time: 44m, exp_alerts: []}

  - name: three records are dead-lettered, once, where letters cannot be counted
    interval: 1m
    input_series:
      - series: 'kedge_dead_letters_waiting{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: NaN+0x50
      - series: 'kedge_trees_total{namespace="prod", job="prod/shop", instance="a", spout="orders", outcome="dead_lettered"}'
        values: 0+0x19 3+0x30
    alert_rule_test:
      - {alertname: KedgeDeadLetters, eval_time: 19m, exp_alerts: []}
      - alertname: KedgeDeadLetters
        eval_time: 21m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: warning}
            exp_annotations: {summary: "orders has about 3 dead letters to look at"}
      - {alertname: KedgeDeadLetters, eval_time: 40m, exp_alerts: []}

  - name: a restart resets the count of old dead letters
    interval: 1m
    input_series:
      - series: 'kedge_trees_total{namespace="prod", job="prod/shop", instance="a", spout="orders", outcome="dead_lettered"}'
        values: 7+0x10 0+0x10
      - series: 'kedge_trees_total{namespace="prod", job="prod/shop", instance="a", spout="orders", outcome="acked"}'
        values: 0+60x20
    alert_rule_test:
      - {alertname: KedgeDeadLetters, eval_time: 15m, exp_alerts: []}

  - name: one replica holds a record for ever
    interval: 1m
    input_series:
      - series: 'kedge_acker_oldest_seconds{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 0+60x30
      - series: 'kedge_acker_oldest_seconds{namespace="prod", job="prod/shop", instance="b", spout="orders"}'
        values: 0+0x30
    alert_rule_test:
      - {alertname: KedgeCommitStuck, eval_time: 5m, exp_alerts: []}
      - alertname: KedgeCommitStuck
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: critical}
            exp_annotations: {summary: "A record has held up the commit of orders for 10m 0s"}

  - name: ages are not added over replicas
    interval: 1m
    input_series:
      - series: 'kedge_acker_oldest_seconds{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 200+0x30
      - series: 'kedge_acker_oldest_seconds{namespace="prod", job="prod/shop", instance="b", spout="orders"}'
        values: 200+0x30
    alert_rule_test:
      - {alertname: KedgeCommitStuck, eval_time: 20m, exp_alerts: []}

  - name: lag grows on two replicas
    interval: 1m
    input_series:
      - series: 'kedge_source_lag{namespace="prod", job="prod/shop", instance="a", spout="orders", topic="orders", partition="0"}'
        values: 5000+100x30
      - series: 'kedge_source_lag{namespace="prod", job="prod/shop", instance="b", spout="orders", topic="orders", partition="1"}'
        values: 5000+100x30
    alert_rule_test:
      - {alertname: KedgeLagGrowing, eval_time: 10m, exp_alerts: []}
      - alertname: KedgeLagGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: warning}
            exp_annotations: {summary: "orders is 14k records behind, and falling further"}

  - name: a large backlog shrinks
    interval: 1m
    input_series:
      - series: 'kedge_source_lag{namespace="prod", job="prod/shop", instance="a", spout="orders", topic="orders", partition="0"}'
        values: 900000-1000x40
    alert_rule_test:
      - {alertname: KedgeLagGrowing, eval_time: 30m, exp_alerts: []}

  - name: a partition that two replicas report counts once
    interval: 1m
    input_series:
      - series: 'kedge_source_lag{namespace="prod", job="prod/shop", instance="a", spout="orders", topic="orders", partition="0"}'
        values: 6000+10x40
      - series: 'kedge_source_lag{namespace="prod", job="prod/shop", instance="b", spout="orders", topic="orders", partition="0"}'
        values: 6000+10x40
    alert_rule_test:
      - {alertname: KedgeLagGrowing, eval_time: 30m, exp_alerts: []}

  - name: one task is always busy
    interval: 1m
    input_series:
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+57x30
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="1"}'
        values: 0+6x30
    alert_rule_test:
      - alertname: KedgeBoltSaturated
        eval_time: 20m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: gmv, severity: warning}
            exp_annotations: {summary: "A task of gmv is busy 95% of the time"}

  - name: busy shares are not added over tasks or replicas
    interval: 1m
    input_series:
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+36x30
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="b", component="gmv", task="0"}'
        values: 0+36x30
    alert_rule_test:
      - {alertname: KedgeBoltSaturated, eval_time: 25m, exp_alerts: []}

  - name: a hot key loads one task of one replica
    interval: 1m
    input_series:
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+6000x40
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="1"}'
        values: 0+300x40
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="b", component="gmv", task="0"}'
        values: 0+0x40
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+40x40
    alert_rule_test:
      - alertname: KedgeTaskSkew
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: gmv, severity: info}
            exp_annotations: {summary: "One task of gmv gets far more tuples than the others"}

  - name: the other task gets nothing at all
    interval: 1m
    input_series:
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+6000x40
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="1"}'
        values: 0+0x40
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+40x40
    alert_rule_test:
      - alertname: KedgeTaskSkew
        eval_time: 35m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: gmv, severity: info}
            exp_annotations: {summary: "One task of gmv gets far more tuples than the others"}

  - name: skew on a bolt with time to spare
    interval: 1m
    input_series:
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+6000x40
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="1"}'
        values: 0+60x40
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+3x40
    alert_rule_test:
      - {alertname: KedgeTaskSkew, eval_time: 35m, exp_alerts: []}

  - name: busy tasks that share the work
    interval: 1m
    input_series:
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+6000x40
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="b", component="gmv", task="0"}'
        values: 0+3000x40
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+50x40
    alert_rule_test:
      - {alertname: KedgeTaskSkew, eval_time: 35m, exp_alerts: []}

  - name: a busy bolt with a single task
    interval: 1m
    input_series:
      - series: 'kedge_task_executed_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+6000x40
      - series: 'kedge_task_busy_seconds_total{namespace="prod", job="prod/shop", instance="a", component="gmv", task="0"}'
        values: 0+50x40
    alert_rule_test:
      - {alertname: KedgeTaskSkew, eval_time: 35m, exp_alerts: []}

  - name: the watermark stands still
    interval: 1m
    input_series:
      - series: 'kedge_watermark_lag_seconds{namespace="prod", job="prod/shop", instance="a", component="gmv"}'
        values: 0+60x30
      - series: 'kedge_watermark_lag_seconds{namespace="prod", job="prod/shop", instance="b", component="gmv"}'
        values: 0+60x30
    alert_rule_test:
      - {alertname: KedgeWatermarkStalled, eval_time: 8m, exp_alerts: []}
      - alertname: KedgeWatermarkStalled
        eval_time: 15m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, component: gmv, severity: critical}
            exp_annotations: {summary: "The watermark of gmv has stopped, 15m 0s behind the clock"}

  - name: the watermark is catching up with a backlog
    interval: 1m
    input_series:
      - series: 'kedge_watermark_lag_seconds{namespace="prod", job="prod/shop", instance="a", component="gmv"}'
        values: 90000-600x30
    alert_rule_test:
      - {alertname: KedgeWatermarkStalled, eval_time: 20m, exp_alerts: []}

  - name: input has gone quiet, and old event time runs on with the clock
    interval: 1m
    input_series:
      - series: 'kedge_watermark_lag_seconds{namespace="prod", job="prod/shop", instance="a", component="gmv"}'
        values: 90000+0x30
    alert_rule_test:
      - {alertname: KedgeWatermarkStalled, eval_time: 20m, exp_alerts: []}

  - name: one outbox is not sent, and another is busy but keeps up
    interval: 1m
    input_series:
      - series: 'kedge_outbox_age_seconds{namespace="prod", job="prod/shop", instance="a", component="__publish-payments", topic="payments"}'
        values: 0+60x30
      - series: 'kedge_outbox_age_seconds{namespace="prod", job="prod/shop", instance="b", component="__publish-payments", topic="payments"}'
        values: 0+60x30
      - series: 'kedge_outbox_age_seconds{namespace="prod", job="prod/shop", instance="a", component="__publish-gmv", topic="gmv"}'
        values: 2+0x30
    alert_rule_test:
      - {alertname: KedgeOutboxBehind, eval_time: 6m, exp_alerts: []}
      - alertname: KedgeOutboxBehind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, topic: payments, severity: warning}
            exp_annotations: {summary: "A record has waited 10m 0s in the outbox of payments"}

  - name: an outbox catches up after a short outage
    interval: 1m
    input_series:
      - series: 'kedge_outbox_age_seconds{namespace="prod", job="prod/shop", instance="a", component="__publish-payments", topic="payments"}'
        values: 0 60 120 180 0+0x10
    alert_rule_test:
      - {alertname: KedgeOutboxBehind, eval_time: 3m, exp_alerts: []}
      - {alertname: KedgeOutboxBehind, eval_time: 8m, exp_alerts: []}

  - name: one replica finds Kafka ahead of an outbox
    interval: 1m
    input_series:
      - series: 'kedge_outbox_stopped{namespace="prod", job="prod/shop", instance="a", component="__publish-payments", topic="payments"}'
        values: 0 0 0 1+0x5
      - series: 'kedge_outbox_stopped{namespace="prod", job="prod/shop", instance="b", component="__publish-payments", topic="payments"}'
        values: 0+0x8
      - series: 'kedge_outbox_stopped{namespace="prod", job="prod/shop", instance="a", component="__publish-gmv", topic="gmv"}'
        values: 0+0x8
    alert_rule_test:
      - {alertname: KedgeOutboxStopped, eval_time: 2m, exp_alerts: []}
      - alertname: KedgeOutboxStopped
        eval_time: 3m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, topic: payments, severity: critical}
            exp_annotations: {summary: "Publishing to payments has stopped, because Kafka is ahead of its outbox"}

  - name: the last replica is gone
    interval: 1m
    input_series:
      - series: 'kedge_acker_pending{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 1+0x5 stale
    alert_rule_test:
      - {alertname: KedgeMetricsMissing, eval_time: 9m, exp_alerts: []}
      - alertname: KedgeMetricsMissing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, severity: critical}
            exp_annotations: {summary: "No replica of prod/shop reports metrics"}

  - name: a replica is replaced
    interval: 1m
    input_series:
      - series: 'kedge_acker_pending{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 1+0x5 stale
      - series: 'kedge_acker_pending{namespace="prod", job="prod/shop", instance="b", spout="orders"}'
        values: _x8 1+0x20
    alert_rule_test:
      - {alertname: KedgeMetricsMissing, eval_time: 7m, exp_alerts: []}
      - {alertname: KedgeMetricsMissing, eval_time: 20m, exp_alerts: []}

  - name: one replica loses the broker, briefly and then for good
    interval: 1m
    input_series:
      - series: 'kedge_broker_reachable{namespace="prod", job="prod/shop", instance="a"}'
        values: 1 0 0 1 1 0+0x20
      - series: 'kedge_broker_reachable{namespace="prod", job="prod/shop", instance="b"}'
        values: 1+0x25
    alert_rule_test:
      - {alertname: KedgeBrokerUnreachable, eval_time: 7m, exp_alerts: []}
      - alertname: KedgeBrokerUnreachable
        eval_time: 11m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, severity: critical}
            exp_annotations: {summary: "1 of the replicas of prod/shop cannot reach Kafka"}

  - name: one replica has a trouble, briefly and then for good
    interval: 1m
    input_series:
      - series: 'kedge_troubles{namespace="prod", job="prod/shop", instance="a"}'
        values: 0 1 1 0 0 2+0x20
      - series: 'kedge_troubles{namespace="prod", job="prod/shop", instance="b"}'
        values: 0+0x25
    alert_rule_test:
      - {alertname: KedgeTroubled, eval_time: 12m, exp_alerts: []}
      - alertname: KedgeTroubled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, severity: warning}
            exp_annotations: {summary: "1 of the replicas of prod/shop list troubles in their health"}

  - name: the state store goes back in time, and is mended
    interval: 1m
    input_series:
      - series: 'kedge_state_rolled_back{namespace="prod", job="prod/shop", instance="a"}'
        values: 0+0x4 1+0x4 0+0x5
    alert_rule_test:
      - {alertname: KedgeStateRolledBack, eval_time: 4m, exp_alerts: []}
      - alertname: KedgeStateRolledBack
        eval_time: 6m
        exp_alerts:
          - exp_labels: {namespace: prod, job: prod/shop, severity: critical}
            exp_annotations: {summary: "The state store of prod/shop has gone back in time, and work on state has stopped"}
      - {alertname: KedgeStateRolledBack, eval_time: 12m, exp_alerts: []}

  - name: offsets are lost before the first scrape, and again two hours later
    interval: 1m
    input_series:
      - series: 'kedge_source_offsets_lost_total{namespace="prod", job="prod/shop", instance="a", spout="orders"}'
        values: 400+0x120 450+0x10
      - series: 'kedge_source_offsets_lost_total{namespace="prod", job="prod/shop", instance="a", spout="refunds"}'
        values: 0+0x130
    alert_rule_test:
      - alertname: KedgeOffsetsLost
        eval_time: 5m
        exp_alerts: &lost
          - exp_labels: {namespace: prod, job: prod/shop, spout: orders, severity: critical}
            exp_annotations: {summary: "Kafka deleted records before orders had read them"}
      - {alertname: KedgeOffsetsLost, eval_time: 90m, exp_alerts: []}
      - alertname: KedgeOffsetsLost
        eval_time: 125m
        exp_alerts: *lost
