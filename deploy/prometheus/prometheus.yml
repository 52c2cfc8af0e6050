# For Compose. The rules and the dashboard tell the two kinds of target apart by the label `app`.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: textseam
    static_configs:
      - targets: ["textseam:9464"]
        labels: {app: textseam}
  - job_name: textseam-triton
    static_configs:
      - targets: ["triton:8002"]
        labels: {app: textseam-triton}
