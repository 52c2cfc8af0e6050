{{- range $name := splitList " " (include "textseam.components" .) }}
{{- $component := list $ $name }}
{{- $autoscaling := (get $.Values $name).autoscaling }}
{{- if $autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "textseam.componentName" $component }}
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "textseam.componentName" $component }}}
  minReplicas: {{ $autoscaling.minReplicas }}
  maxReplicas: {{ $autoscaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: {name: textseam_{{ if eq $name "triton" }}triton_{{ end }}queue_wait_seconds}
        target: {type: AverageValue, averageValue: {{ $autoscaling.queueWaitMilliseconds }}m}
    {{- with $autoscaling.cpuPercent }}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ . }}}
    {{- end }}
  # Waits grow far faster than load, so their ratio to the target overstates both moves.
  behavior:
    scaleUp:
      policies: [{type: Percent, value: 100, periodSeconds: 120}]
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 300}]
{{- end }}
{{- end }}
