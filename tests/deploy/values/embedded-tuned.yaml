image: {repository: "registry.example:5000/nlp/textseam", tag: "2027", pullSecrets: [{name: registry}]}
server:
  settings: {max_document_chars: 3000000, max_wait_seconds: 2.5, log_level: warning, thesaurus: /data/words.tsv, otlp_endpoint: "http://collector:4318"}
  tls: {secretName: server-tls}
  autoscaling: {enabled: true}
  extraVolumes: [{name: data, configMap: {name: thesaurus}}]
  extraVolumeMounts: [{name: data, mountPath: /data}]
  podAnnotations: {owner: nlp}
disruptionBudget: {maxUnavailable: 25%}
networkPolicy:
  extraEgress: [{ports: [{port: 4318}]}]
