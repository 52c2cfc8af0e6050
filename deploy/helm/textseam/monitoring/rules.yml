groups:
  # What the autoscalers read. An idle pod must give 0, because 0 / 0 would stop them from scaling down.
  - name: textseam.autoscaling
    rules:
      - record: pod:textseam_queue_wait_seconds:mean1m
        expr: |
          sum without (lane) (rate(textseam_queue_wait_seconds_sum[1m]))
            / clamp_min(sum without (lane) (rate(textseam_queue_wait_seconds_count[1m])), 0.001)
      - record: pod:textseam_triton_queue_wait_seconds:mean1m
        expr: |
          sum without (model, version) (rate(nv_inference_queue_duration_us{app="textseam-triton"}[1m])) / 1e6
            / clamp_min(sum without (model, version) (rate(nv_inference_request_success{app="textseam-triton"}[1m])), 0.001)

  - name: textseam.alerts
    rules:
      - alert: TextseamMissing
        expr: absent(up{app="textseam"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Prometheus knows of no textseam server. Check that pods exist and that the ServiceMonitor is selected.

      - alert: TextseamDown
        expr: max by (namespace, job) (textseam_ready or 0 * up{app="textseam"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.job }} is ready. Its /readyz page gives the cause.

      # Longer than a drain, during which a replica is rightly not ready.
      - alert: TextseamReplicaNotReady
        expr: max by (namespace, job, instance) (textseam_ready or 0 * up{app="textseam"}) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is not ready, or cannot be scraped."

      - alert: TextseamRestarting
        expr: changes(process_start_time_seconds{app="textseam"}[30m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Check its memory limit and its last log."

      - alert: TextseamFailingCalls
        expr: |
          sum by (namespace, job) (rate(textseam_calls_total{code=~"INTERNAL|UNAVAILABLE"}[5m]))
            / sum by (namespace, job) (rate(textseam_calls_total[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} fails {{ $value | humanizePercentage }} of its calls."

      - alert: TextseamRefusingCalls
        expr: |
          sum by (namespace, job) (rate(textseam_refusals_total[5m]))
            / sum by (namespace, job) (rate(textseam_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} is full and refuses {{ $value | humanizePercentage }} of its calls. Add replicas."

      # Long documents are expected to wait, so only the lanes where a person waits count.
      - alert: TextseamSlowQueue
        expr: |
          histogram_quantile(0.95, sum by (namespace, job, lane, le) (
            rate(textseam_queue_wait_seconds_bucket{lane=~"live|short"}[5m])
          )) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of {{ $labels.lane }} calls to {{ $labels.job }} wait more than a second. Add replicas.

      - alert: TextseamMixedModelVersions
        expr: count by (namespace, job) (count by (namespace, job, model_version) (textseam_build_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A rollout of {{ $labels.job }} is stuck. Its replicas answer differently, and refuse each other's resume tokens.

      - alert: TextseamTritonDown
        expr: up{app="textseam-triton"} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Triton at {{ $labels.instance }} does not answer. Its log says if a model failed to load.

      - alert: TextseamTritonSlowQueue
        expr: pod:textseam_triton_queue_wait_seconds:mean1m > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests wait over 250 ms inside Triton at {{ $labels.instance }}. Add Triton replicas.
