# Built from deploy/Dockerfile. It holds the server and its model repository.
image:
  repository: textseam
  # Empty means the chart's appVersion, with "-gpu" added when Triton runs on GPUs. Give each build its own tag.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The gRPC front end, which also runs the models unless Triton does.
server:
  replicas: 2
  # Further settings of `textseam serve` by name, such as {max_streams: 200, log_level: warning}.
  settings: {}
  # The server takes its thread count from the CPU limit.
  resources:
    requests: {cpu: 2, memory: 2Gi}
    limits: {cpu: 2, memory: 4Gi}
  # How long a stopping pod keeps taking calls while balancers drop it, and how long accepted calls then get.
  drainDelaySeconds: 5
  drainSeconds: 300
  tls:
    # A Secret with tls.crt and tls.key. Empty serves plaintext.
    secretName: ""
    # A Secret with ca.crt. If set, callers need a certificate that it signed.
    clientCaSecretName: ""
  # A Secret whose key `tokens` holds one bearer token a line. Empty asks for none.
  tokenSecretName: ""
  autoscaling:
    # Needs Prometheus, the rules below, and prometheus-adapter with deploy/prometheus/adapter-values.yaml.
    enabled: false
    minReplicas: 2
    maxReplicas: 10
    queueWaitMilliseconds: 200
    # Nothing waits until a pod is full, so without this a busy service would be scaled down. 0 leaves it out.
    cpuPercent: 75
  strategy:
    rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}
  # For files that settings name, such as a thesaurus.
  extraVolumes: []
  extraVolumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

triton:
  enabled: false
  # gpu needs an image built with DEVICE=gpu, and gives each pod one GPU.
  device: gpu
  image: nvcr.io/nvidia/tritonserver:26.07-py3
  replicas: 2
  extraArgs: []
  resources:
    requests: {cpu: 2, memory: 4Gi}
    limits: {memory: 8Gi}
  # Front ends look for new Triton pods this often.
  connectionAgeSeconds: 60
  tls:
    # A Secret with tls.crt, tls.key and ca.crt, for *.NAMESPACE.svc. Empty means plaintext.
    secretName: ""
    # The front ends' tls.crt and tls.key, signed by the same ca.crt. If set, Triton requires them.
    clientSecretName: ""
  autoscaling:
    enabled: false
    minReplicas: 2
    maxReplicas: 4
    queueWaitMilliseconds: 50
    cpuPercent: 0
  # This needs one spare GPU during an upgrade.
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  podAnnotations: {}
  nodeSelector: {}
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
  affinity: {}

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# Everything else is shut, both ways, except DNS and the path from the front ends to Triton.
networkPolicy:
  enabled: true
  # Who may call the service: by default, pods of the same namespace.
  callers:
    - podSelector: {}
  # Who may read the metrics.
  scrapers:
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: monitoring}
  # Egress rules for both kinds of pod, such as one to a trace collector.
  extraEgress: []

monitoring:
  # These two need the Prometheus Operator. The rules cover every release, so turn them on in one only.
  serviceMonitor: false
  rules: false
  # The labels by which your Prometheus selects them.
  labels: {}
  # A ConfigMap labelled grafana_dashboard, for Grafana's sidecar.
  dashboard: false

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
