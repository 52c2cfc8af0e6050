{{- $monitoring := .Values.monitoring }}
{{- $labels := merge (include "textseam.labels" (list . "monitoring") | fromYaml) $monitoring.labels }}
{{- if $monitoring.serviceMonitor }}
{{- range $name := splitList " " (include "textseam.components" .) }}
{{- $component := list $ $name }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "textseam.componentName" $component }}
  labels: {{ toJson $labels }}
spec:
  selector:
    matchLabels: {{- include "textseam.selector" $component | nindent 6 }}
  endpoints:
    - port: metrics
      interval: 15s
      # The rules and the dashboard group by `job`, and tell front ends from Triton by `app`.
      relabelings:
        - {action: replace, targetLabel: job, replacement: {{ include "textseam.componentName" $component }}}
        - {action: replace, targetLabel: app, replacement: textseam{{ if eq $name "triton" }}-triton{{ end }}}
{{- end }}
{{- end }}
{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "textseam.name" . }}
  labels: {{ toJson $labels }}
spec: {{- .Files.Get "monitoring/rules.yml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "textseam.name" . }}-dashboard
  labels: {{ merge (dict "grafana_dashboard" "1") $labels | toJson }}
data:
  textseam.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
