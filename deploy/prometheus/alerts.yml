groups:
  - name: corex
    rules:
      - record: part:up:count
        expr: count by (part) (up{job="corex"} == 1)

      # A part without replicas has no series, so each has to be named.
      - alert: CorexPartDown
        expr: >-
          absent(part:up:count{part="gateway"})
          or absent(part:up:count{part="worker"})
          or absent(part:up:count{part="inference"})
          or absent(part:up:count{part="crp"})
          or absent(part:up:count{part="relations"})
          or absent(part:up:count{part="induction"})
          or absent(part:up:count{part="verbalization"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.part }} can be scraped. Check its log, and COREX_METRICS_TOKEN."

      - alert: CorexRestarting
        expr: changes(process_start_time_seconds{job="corex"}[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "A replica of {{ $labels.part }} keeps restarting. Check its memory limit."

      # Not the callers' own faults, and not BUSY, which is how shards wait.
      - alert: CorexCallsFail
        expr: >-
          sum by (part) (rate(corex_calls_total{outcome=~"INTERNAL|UNAVAILABLE|DEADLINE_EXCEEDED"}[10m]))
          / sum by (part) (rate(corex_calls_total{outcome!="BUSY"}[10m])) > 0.05
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "Over 5% of the calls of {{ $labels.part }} fail. Check the store, Temporal and its log."

      - alert: CorexJobsStall
        expr: >-
          sum(corex_work_in_flight{work="activities"}) > 0
          unless sum(rate(corex_calls_total{service="worker",outcome="OK"}[5m])) > 0
          unless sum(rate(corex_images_total[5m])) > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: Jobs are running, and none gets on. Check their progress.problem.

      - alert: CorexStatusSlow
        expr: >-
          histogram_quantile(0.99, sum by (le) (rate(corex_call_seconds_bucket{method="GetJob"}[10m]))) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Status calls take over a second. Check Temporal and the store, or add gateways.

      # A failed sweep is tried again, and one that succeeds makes up for it.
      - alert: CorexSweepsFail
        expr: >-
          sum(increase(corex_calls_total{service="gateway",method="Sweep",outcome!~"OK|CANCELLED"}[1h])) > 0
          unless sum(increase(corex_calls_total{service="gateway",method="Sweep",outcome="OK"}[1h])) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The space of what was deleted is not freed. Check the gateway's log for Sweep.
