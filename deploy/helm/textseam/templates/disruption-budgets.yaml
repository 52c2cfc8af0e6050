{{- if .Values.disruptionBudget.enabled }}
{{- range $name := splitList " " (include "textseam.components" .) }}
{{- $component := list $ $name }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "textseam.componentName" $component }}
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  maxUnavailable: {{ $.Values.disruptionBudget.maxUnavailable }}
  # Front ends are unready while Triton is down, and must not block a node's drain then.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "textseam.selector" $component | nindent 6 }}
{{- end }}
{{- end }}
