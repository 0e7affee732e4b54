# For promtool test rules, once each dashboard and panel is replaced by that panel's first query.
# Replica "a" is busy and quick, replica "b" quiet and slow. The same application also runs in staging.
tests:
  - interval: 1m
    input_series:
      - series: 'kedge_trees_total{job="prod/shop", instance="a", spout="orders", outcome="acked"}'
        values: 0+5400x5
      - series: 'kedge_trees_total{job="prod/shop", instance="b", spout="orders", outcome="acked"}'
        values: 0+540x5
      - series: 'kedge_trees_total{job="prod/shop", instance="b", spout="orders", outcome="dead_lettered"}'
        values: 0+60x5
      - series: 'kedge_trees_total{job="prod/shop", instance="a", spout="__hop.gmv", outcome="acked"}'
        values: 0+5940x5
      - series: 'kedge_dead_letters_waiting{job="prod/shop", instance="a", spout="orders"}'
        values: 7x5
      - series: 'kedge_dead_letters_waiting{job="prod/shop", instance="b", spout="orders"}'
        values: 7x5
      - series: 'kedge_state_cache_hits_total{job="prod/shop", instance="a", component="etl"}'
        values: 0+540x5
      - series: 'kedge_state_cache_misses_total{job="prod/shop", instance="a", component="etl"}'
        values: 0x5
      - series: 'kedge_state_cache_hits_total{job="prod/shop", instance="b", component="etl"}'
        values: 0x5
      - series: 'kedge_state_cache_misses_total{job="prod/shop", instance="b", component="etl"}'
        values: 0+60x5
      - series: 'kedge_acker_pending{job="prod/shop", instance="a", spout="orders"}'
        values: 30x5
      - series: 'kedge_acker_pending{job="prod/shop", instance="a", spout="refunds"}'
        values: 0x5
      - series: 'kedge_acker_pending{job="prod/shop", instance="b", spout="orders"}'
        values: 12x5
      - series: 'kedge_acker_oldest_seconds{job="prod/shop", instance="a", spout="orders"}'
        values: 1x5
      - series: 'kedge_acker_oldest_seconds{job="prod/shop", instance="b", spout="orders"}'
        values: 9x5
      - series: 'kedge_source_lag{job="prod/shop", instance="a", spout="orders", topic="orders", partition="0"}'
        values: 100x5
      - series: 'kedge_source_lag{job="prod/shop", instance="a", spout="orders", topic="orders", partition="1"}'
        values: 50x5
      - series: 'kedge_source_lag{job="prod/shop", instance="b", spout="orders", topic="orders", partition="1"}'
        values: 50x5
      - series: 'kedge_tuples_acked_total{job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 0+5400x5
      - series: 'kedge_tuples_acked_total{job="prod/shop", instance="b", component="etl", source="orders", stream="default"}'
        values: 0+300x5
      - series: 'kedge_tuples_failed_total{job="prod/shop", instance="b", component="etl", source="orders", stream="default", reason="exception"}'
        values: 0+300x5
      - series: 'kedge_execute_latency_seconds_sum{job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 0+54x5
      - series: 'kedge_execute_latency_seconds_count{job="prod/shop", instance="a", component="etl", source="orders", stream="default"}'
        values: 0+5400x5
      - series: 'kedge_execute_latency_seconds_sum{job="prod/shop", instance="b", component="etl", source="orders", stream="default"}'
        values: 0+606x5
      - series: 'kedge_execute_latency_seconds_count{job="prod/shop", instance="b", component="etl", source="orders", stream="default"}'
        values: 0+600x5
      - series: 'kedge_task_busy_seconds_total{job="prod/shop", instance="a", component="etl", task="0"}'
        values: 0+45x5
      - series: 'kedge_task_busy_seconds_total{job="prod/shop", instance="b", component="etl", task="0"}'
        values: 0+30x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="a", spout="orders", le="1.0"}'
        values: 0+5400x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="a", spout="orders", le="10.0"}'
        values: 0+5400x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="a", spout="orders", le="+Inf"}'
        values: 0+5400x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="b", spout="orders", le="1.0"}'
        values: 0+0x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="b", spout="orders", le="10.0"}'
        values: 0+600x5
      - series: 'kedge_complete_latency_seconds_bucket{job="prod/shop", instance="b", spout="orders", le="+Inf"}'
        values: 0+600x5
      - series: 'kedge_trees_total{job="staging/shop", instance="c", spout="orders", outcome="acked"}'
        values: 0+6000x5
    promql_expr_test:
      - dashboard: kedge-overview
        panel: Replicas
        exp_samples: [{labels: '{}', value: 2}]
      - dashboard: kedge-overview
        panel: Throughput
        exp_samples: [{labels: '{}', value: 100}]
      - dashboard: kedge-overview
        panel: Latency p99
        exp_samples: [{labels: '{}', value: 9.1}]
      - dashboard: kedge-overview
        panel: Lag
        exp_samples: [{labels: '{}', value: 150}]
      - dashboard: kedge-overview
        panel: Oldest open tree
        exp_samples: [{labels: '{}', value: 9}]
      - dashboard: kedge-overview
        panel: Dead letters
        exp_samples: [{labels: '{}', value: 240}]
      - dashboard: kedge-overview
        panel: Dead letters waiting
        exp_samples: [{labels: '{spout="orders"}', value: 7}]
      - dashboard: kedge-component
        panel: Cache hit rate
        exp_samples: [{labels: '{}', value: 0.9}]
      - dashboard: kedge-overview
        panel: Open trees
        exp_samples: [{labels: '{spout="orders"}', value: 42}, {labels: '{spout="refunds"}', value: 0}]
      - dashboard: kedge-overview
        panel: Failure share per stream
        exp_samples: [{labels: '{component="etl", source="orders", stream="default"}', value: 0.05}]
      - dashboard: kedge-overview
        panel: Busiest task
        exp_samples: [{labels: '{component="etl"}', value: 0.75}]
      - dashboard: kedge-component
        panel: Mean call
        exp_samples: [{labels: '{}', value: 0.11}]
      - dashboard: kedge-component
        panel: Busiest task
        exp_samples: [{labels: '{}', value: 0.75}]
      - dashboard: kedge-component
        panel: Busy share by task
        exp_samples: [{labels: '{instance="a", task="0"}', value: 0.75}, {labels: '{instance="b", task="0"}', value: 0.5}]
