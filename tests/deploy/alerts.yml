# For `promtool test rules`. Each case lists all alerts that fire, so the others must stay silent.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: a part is down once it has no replica, whether these fail or are gone
    interval: 1m
    input_series:
      - {series: 'up{job="corex",part="gateway",instance="a"}', values: 1x20}
      - {series: 'up{job="corex",part="gateway",instance="b"}', values: 0x20}
      - {series: 'up{job="corex",part="worker"}', values: 1x5 0x2 1x12}
      - {series: 'up{job="corex",part="inference"}', values: 1x5 0x15}
      - {series: 'up{job="corex",part="crp"}', values: 1x5 stale}
      - {series: 'up{job="corex",part="relations"}', values: 1x20}
      - {series: 'up{job="corex",part="induction"}', values: 1x20}
      - {series: 'up{job="corex",part="verbalization"}', values: 1x20}
    promql_expr_test:
      - {eval_time: 8m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
      - eval_time: 12m
        expr: count by (alertname, part) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="CorexPartDown",part="inference"}', value: 1}
          - {labels: '{alertname="CorexPartDown",part="crp"}', value: 1}

  - name: all seven parts are watched
    promql_expr_test:
      - eval_time: 6m
        expr: count(ALERTS{alertstate="firing"})
        exp_samples: [{labels: "{}", value: 7}]

  - name: three restarts are too many, and one is not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="corex",part="crp"}', values: 1x4 2x4 3x4 4x10}
      - {series: 'process_start_time_seconds{job="corex",part="worker"}', values: 1x4 2x20}
    promql_expr_test:
      - eval_time: 20m
        expr: &firing count by (alertname, part) (ALERTS{alertstate="firing",alertname!="CorexPartDown"})
        exp_samples: [{labels: '{alertname="CorexRestarting",part="crp"}', value: 1}]

  - name: busy answers hide no failures, and bad input is none
    interval: 1m
    input_series:
      - {series: 'corex_calls_total{part="crp",outcome="OK"}', values: 0+9x40}
      - {series: 'corex_calls_total{part="crp",outcome="BUSY"}', values: 0+900x40}
      - {series: 'corex_calls_total{part="crp",outcome="INTERNAL"}', values: 0+1x40}
      - {series: 'corex_calls_total{part="gateway",outcome="INVALID_INPUT"}', values: 0+99x40}
      - {series: 'corex_calls_total{part="gateway",outcome="UNAVAILABLE"}', values: 0+1x40}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - eval_time: 30m
        expr: *firing
        exp_samples: [{labels: '{alertname="CorexCallsFail",part="crp"}', value: 1}]

  - name: jobs stall when neither activities end nor images are computed, until none runs
    interval: 1m
    input_series:
      - {series: 'corex_work_in_flight{work="activities"}', values: 4x130 0x20}
      - {series: 'corex_calls_total{service="worker",outcome="OK"}', values: 0+1x40 40x110}
      - {series: corex_images_total, values: 0x40 0+1x40 40x70}
    promql_expr_test:
      - {eval_time: 40m, expr: *firing, exp_samples: []}
      - {eval_time: 80m, expr: *firing, exp_samples: []}
      - {eval_time: 125m, expr: *firing, exp_samples: [{labels: '{alertname="CorexJobsStall"}', value: 1}]}
      - {eval_time: 140m, expr: *firing, exp_samples: []}

  - name: status calls are slow, and uploads may be
    interval: 1m
    input_series:
      - {series: 'corex_call_seconds_bucket{method="GetJob",le="1.0"}', values: 0+10x30 305+5x30}
      - {series: 'corex_call_seconds_bucket{method="GetJob",le="5.0"}', values: 0+10x61}
      - {series: 'corex_call_seconds_bucket{method="GetJob",le="+Inf"}', values: 0+10x61}
      - {series: 'corex_call_seconds_bucket{method="UploadModel",le="+Inf"}', values: 0+10x61}
    promql_expr_test:
      - {eval_time: 30m, expr: *firing, exp_samples: []}
      - {eval_time: 55m, expr: *firing, exp_samples: [{labels: '{alertname="CorexStatusSlow"}', value: 1}]}

  - name: sweeps fail until one succeeds
    interval: 1m
    input_series:
      - {series: 'corex_calls_total{service="gateway",method="GetJob",outcome="OK"}', values: 0+99x60}
      - {series: 'corex_calls_total{service="gateway",method="Sweep",outcome="UNAVAILABLE"}', values: 1+1x45}
      - {series: 'corex_calls_total{service="gateway",method="Sweep",outcome="OK"}', values: 0x45 1x15}
    promql_expr_test:
      - {eval_time: 20m, expr: *firing, exp_samples: []}
      - {eval_time: 40m, expr: *firing, exp_samples: [{labels: '{alertname="CorexSweepsFail"}', value: 1}]}
      - {eval_time: 50m, expr: *firing, exp_samples: []}
