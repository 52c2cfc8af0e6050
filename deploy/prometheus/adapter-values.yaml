# Values for the prometheus-adapter chart. They offer two recorded series to the chart's autoscalers.
rules:
  custom:
    - seriesQuery: pod:textseam_queue_wait_seconds:mean1m{namespace!="",pod!=""}
      name: {as: textseam_queue_wait_seconds}
      resources: &by-pod
        overrides:
          namespace: {resource: namespace}
          pod: {resource: pod}
      metricsQuery: &latest max by (<<.GroupBy>>) (<<.Series>>{<<.LabelMatchers>>})
    - seriesQuery: pod:textseam_triton_queue_wait_seconds:mean1m{namespace!="",pod!=""}
      name: {as: textseam_triton_queue_wait_seconds}
      resources: *by-pod
      metricsQuery: *latest
