{{/* Short enough to leave room for the longest suffix in a 63-character name. */}}
{{- define "textseam.name" -}}
{{- $name := contains "textseam" .Release.Name | ternary .Release.Name (printf "%s-textseam" .Release.Name) -}}
{{- if gt (len $name) 47 -}}
{{- printf "%s-%s" (trunc 38 $name | trimSuffix "-") (sha256sum $name | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{/* The keys of the values that describe a Deployment, for `range splitList " "`. */}}
{{- define "textseam.components" -}}
server{{ if .Values.triton.enabled }} triton{{ end }}
{{- end }}

{{/* This and the next three take (list $ COMPONENT). */}}
{{- define "textseam.componentName" -}}
{{ include "textseam.name" (first .) }}{{ if eq (last .) "triton" }}-triton{{ end }}
{{- end }}

{{- define "textseam.selector" -}}
app.kubernetes.io/name: textseam
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "textseam.labels" -}}
{{ include "textseam.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* A Deployment up to its pod's containers and volumes. */}}
{{- define "textseam.deployment" -}}
{{- $root := first . -}}
{{- $own := get $root.Values (last .) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "textseam.componentName" . }}
  labels: {{- include "textseam.labels" . | nindent 4 }}
spec:
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy: {{ toJson $own.strategy }}
  selector:
    matchLabels: {{- include "textseam.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "textseam.labels" . | nindent 8 }}
        textseam/build: {{ include "textseam.build" $root | quote }}
      annotations: {{ toJson $own.podAnnotations }}
    spec:
      automountServiceAccountToken: false
      # A Service named textseam would otherwise set TEXTSEAM_PORT to a URL.
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $root.Values.image.pullSecrets }}
      securityContext: {{ toJson $root.Values.podSecurityContext }}
      nodeSelector: {{ toJson $own.nodeSelector }}
      tolerations: {{ toJson $own.tolerations }}
      affinity: {{ toJson $own.affinity }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "textseam.selector" . | nindent 14 }}
{{- end }}

{{- define "textseam.device" -}}
{{ .Values.triton.enabled | ternary .Values.triton.device "cpu" }}
{{- end }}

{{- define "textseam.image" -}}
{{- $suffix := eq (include "textseam.device" .) "gpu" | ternary "-gpu" "" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default (print .Chart.AppVersion $suffix) }}
{{- end }}

{{- define "textseam.repository" -}}
/opt/textseam/repository/{{ include "textseam.device" . }}
{{- end }}

{{- define "textseam.build" -}}
{{ include "textseam.image" . | sha256sum | trunc 8 }}
{{- end }}

{{/* Named after the image, so that during an upgrade a front end reaches only Triton pods with its own models. */}}
{{- define "textseam.tritonService" -}}
{{ include "textseam.name" . }}-triton-{{ include "textseam.build" . }}
{{- end }}

{{/* Takes a dict of Secret names by volume name, and skips the empty ones. */}}
{{- define "textseam.secretVolumes" -}}
{{- range $volume, $secret := . }}
{{- if $secret }}
- name: {{ $volume }}
  secret: {secretName: {{ quote $secret }}, defaultMode: 0440}
{{- end }}
{{- end }}
{{- end }}

{{- define "textseam.secretMounts" -}}
{{- range $volume, $secret := . }}
{{- if $secret }}
- {name: {{ $volume }}, mountPath: /etc/textseam/{{ $volume }}, readOnly: true}
{{- end }}
{{- end }}
{{- end }}
