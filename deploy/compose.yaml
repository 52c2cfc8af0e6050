# The service, Triton on the CPU, and Prometheus: docker compose -f deploy/compose.yaml up --build
name: textseam

x-locked-down: &locked-down
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  textseam:
    <<: *locked-down
    build: {context: .., dockerfile: deploy/Dockerfile, target: serving}
    environment:
      TEXTSEAM_TRITON: triton:8001
    ports: ["127.0.0.1:50051:50051"]
    # Only for the order of stopping. The service waits for Triton by itself.
    depends_on: [triton]
    stop_grace_period: 310s

  triton:
    <<: *locked-down
    build: {context: .., dockerfile: deploy/Dockerfile, target: triton}
    entrypoint: [tritonserver]
    command:
      - --model-repository=/models
      - --disable-auto-complete-config
      - --allow-http=false
      # The service pings every 20 s, which Triton by default takes for abuse.
      - --grpc-http2-min-recv-ping-interval-without-data=10000
    stop_grace_period: 35s

  prometheus:
    <<: *locked-down
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./helm/textseam/monitoring/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus

volumes:
  prometheus:
