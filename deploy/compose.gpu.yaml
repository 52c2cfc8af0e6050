# Moves Triton to one GPU: docker compose -f deploy/compose.yaml -f deploy/compose.gpu.yaml up --build
services:
  textseam:
    build:
      args: {DEVICE: gpu}
  triton:
    build:
      args: {DEVICE: gpu}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
