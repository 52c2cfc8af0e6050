# For `promtool test rules`. Each case lists every alert that fires, so it also shows that the others stay quiet.
rule_files: [../../deploy/helm/textseam/monitoring/rules.yml]
evaluation_interval: 1m

tests:
  - name: a healthy, idle service raises nothing and reports no wait
    interval: 30s
    input_series:
      - &up {series: 'up{app="textseam",job="s",instance="a"}', values: 1x80}
      - &ready {series: 'textseam_ready{app="textseam",job="s",instance="a"}', values: 1x80}
      - {series: 'textseam_calls_total{job="s",code="OK"}', values: 5x80}
      - {series: 'textseam_calls_total{job="s",code="INTERNAL"}', values: 5x80}
      - {series: 'textseam_queue_wait_seconds_sum{pod="a",lane="short"}', values: 3x80}
      - {series: 'textseam_queue_wait_seconds_count{pod="a",lane="short"}', values: 9x80}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 35m, exp_samples: []}
      - expr: pod:textseam_queue_wait_seconds:mean1m + 0
        eval_time: 5m
        exp_samples: [{labels: '{pod="a"}', value: 0}]

  - name: the autoscalers see the mean wait over all lanes, and over all of Triton's models, in seconds
    interval: 30s
    input_series:
      - {series: 'textseam_queue_wait_seconds_sum{pod="a",lane="short"}', values: 0+15x20}
      - {series: 'textseam_queue_wait_seconds_count{pod="a",lane="short"}', values: 0+90x20}
      - {series: 'textseam_queue_wait_seconds_sum{pod="a",lane="long"}', values: 0+45x20}
      - {series: 'textseam_queue_wait_seconds_count{pod="a",lane="long"}', values: 0+30x20}
      - {series: 'nv_inference_queue_duration_us{app="textseam-triton",pod="t",model="m"}', values: 0+15000000x20}
      - {series: 'nv_inference_request_success{app="textseam-triton",pod="t",model="m"}', values: 0+120x20}
    promql_expr_test:
      - expr: sum by (pod) ({__name__=~"pod:textseam_.*"})
        eval_time: 5m
        exp_samples: [{labels: '{pod="a"}', value: 0.5}, {labels: '{pod="t"}', value: 0.125}]

  - name: no target at all
    interval: 1m
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{alertname="TextseamMissing"}', value: 1}]

  - name: one replica unready and the other dead
    interval: 1m
    input_series:
      - *up
      - {series: 'textseam_ready{app="textseam",job="s",instance="a"}', values: 0x20}
      - {series: 'up{app="textseam",job="s",instance="b"}', values: 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 1m, exp_samples: []}
      - {expr: *firing, eval_time: 3m, exp_samples: [{labels: '{alertname="TextseamDown"}', value: 1}]}

  - name: one dead replica beside a ready one is a warning, and only after a drain's time
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'up{app="textseam",job="s",instance="b"}', values: 0x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 6m, exp_samples: []}
      - {expr: *firing, eval_time: 11m, exp_samples: [{labels: '{alertname="TextseamReplicaNotReady"}', value: 1}]}

  - name: three restarts, and not two
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'process_start_time_seconds{app="textseam",instance="a"}', values: 1 2 3 3 3 4 4}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m, exp_samples: []}
      - {expr: *firing, eval_time: 6m, exp_samples: [{labels: '{alertname="TextseamRestarting"}', value: 1}]}

  - name: the server's failures count and the callers' mistakes do not
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'textseam_calls_total{job="s",code="OK"}', values: 0+960x20}
      - {series: 'textseam_calls_total{job="s",code="INTERNAL"}', values: 0+20x20}
      - {series: 'textseam_calls_total{job="s",code="UNAVAILABLE"}', values: 0+20x20}
      - {series: 'textseam_calls_total{job="other",code="INVALID_ARGUMENT"}', values: 0+500x20}
    alert_rule_test:
      - alertname: TextseamFailingCalls
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: s, severity: critical}
            exp_annotations: {summary: s fails 4% of its calls.}

  - name: a tenth refused is overload and a hundredth is not
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'textseam_calls_total{job="s",code="OK"}', values: 0+90x20}
      - {series: 'textseam_calls_total{job="s",code="RESOURCE_EXHAUSTED"}', values: 0+10x20}
      - {series: 'textseam_refusals_total{job="s",reason="wait"}', values: 0+10x20}
      - {series: 'textseam_calls_total{job="other",code="OK"}', values: 0+100x20}
      - {series: 'textseam_refusals_total{job="other",reason="wait"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="TextseamRefusingCalls"}', value: 1}]}

  - name: short calls that wait raise an alert and long ones do not
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'textseam_queue_wait_seconds_bucket{job="s",lane="short",le="1.0"}', values: 0+80x20}
      - {series: 'textseam_queue_wait_seconds_bucket{job="s",lane="short",le="2.5"}', values: 0+100x20}
      - {series: 'textseam_queue_wait_seconds_bucket{job="s",lane="short",le="+Inf"}', values: 0+100x20}
      - {series: 'textseam_queue_wait_seconds_bucket{job="s",lane="long",le="5.0"}', values: 0+1x20}
      - {series: 'textseam_queue_wait_seconds_bucket{job="s",lane="long",le="+Inf"}', values: 0+1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="TextseamSlowQueue"}', value: 1}]}

  - name: two model versions are normal during a rollout and not after half an hour
    interval: 1m
    input_series:
      - *up
      - *ready
      - {series: 'textseam_build_info{job="s",instance="a",model_version="old"}', values: 1x40}
      - {series: 'textseam_build_info{job="s",instance="b",model_version="new"}', values: 1x40}
      - {series: 'textseam_build_info{job="other",instance="c",model_version="new"}', values: 1x40}
      - {series: 'textseam_build_info{job="other",instance="d",model_version="new"}', values: 1x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - {expr: *firing, eval_time: 35m, exp_samples: [{labels: '{alertname="TextseamMixedModelVersions"}', value: 1}]}

  - name: one Triton dead and the other overloaded
    interval: 30s
    input_series:
      - *up
      - *ready
      - {series: 'up{app="textseam-triton",instance="t"}', values: 0x40}
      - {series: 'nv_inference_queue_duration_us{app="textseam-triton",instance="u"}', values: 0+50000000x40}
      - {series: 'nv_inference_request_success{app="textseam-triton",instance="u"}', values: 0+100x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TextseamTritonDown"}', value: 1}
          - {labels: '{alertname="TextseamTritonSlowQueue"}', value: 1}
