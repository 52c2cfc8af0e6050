{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- if and .Values.server.settings.otlp_endpoint (not $policy.extraEgress) }}
{{- fail "server.settings.otlp_endpoint needs a rule in networkPolicy.extraEgress, or the traces are dropped" }}
{{- end }}
{{- range $name := splitList " " (include "textseam.components" .) }}
{{- $component := list $ $name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "textseam.componentName" $component }}
  labels: {{- include "textseam.labels" $component | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "textseam.selector" $component | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule whose `from` is empty admits everyone, so an empty list must give no rule. */}}
  ingress:
    {{- if eq $name "triton" }}
    - ports: [{port: grpc}]
      from:
        - podSelector:
            matchLabels: {{- include "textseam.selector" (list $ "server") | nindent 14 }}
    {{- else if $policy.callers }}
    - ports: [{port: grpc}]
      from: {{ toJson $policy.callers }}
    {{- end }}
    {{- with $policy.scrapers }}
    - ports: [{port: metrics}]
      from: {{ toJson . }}
    {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if and (eq $name "server") $.Values.triton.enabled }}
    - ports: [{port: 8001}]
      to:
        - podSelector:
            matchLabels: {{- include "textseam.selector" (list $ "triton") | nindent 14 }}
    {{- end }}
    {{- range $policy.extraEgress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
{{- end }}
