server:
  settings: {max_document_chars: 3000000}
  tls: {secretName: server-tls, clientCaSecretName: callers-ca}
  tokenSecretName: tokens
  autoscaling: {enabled: true}
triton:
  enabled: true
  device: cpu
  extraArgs: [--log-format=ISO8601]
  tls: {secretName: triton-tls, clientSecretName: front-end-tls}
  autoscaling: {enabled: true}
monitoring: {serviceMonitor: true, rules: true, dashboard: true, labels: {release: prometheus}}
