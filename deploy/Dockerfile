# Build from the repository's root: docker build -f deploy/Dockerfile -t textseam:0.1.0 .
ARG PYTHON_IMAGE=python:3.11-slim-bookworm
ARG TRITON_IMAGE=nvcr.io/nvidia/tritonserver:26.07-py3
# gpu writes fp16 graphs for Triton. The folder is named after it, so the wrong image fails at start.
ARG DEVICE=cpu

FROM ${PYTHON_IMAGE} AS install
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE NOTICE ./
COPY server server
COPY clients/python clients/python
COPY model_repository model_repository
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/textseam/venv && \
    /opt/textseam/venv/bin/pip install --constraint constraints.txt '.[tracing]'

FROM install AS repository
ARG DEVICE
RUN --mount=type=cache,target=/root/.cache/huggingface \
    /opt/textseam/venv/bin/textseam build-repository --device ${DEVICE} /opt/textseam/repository/${DEVICE}

# For Compose. The Helm chart runs NVIDIA's image as it is, and copies the models in when a pod starts.
FROM ${TRITON_IMAGE} AS triton
ARG DEVICE
COPY --from=repository /opt/textseam/repository/${DEVICE} /models
USER 10001:10001
ENV HOME=/tmp

FROM ${PYTHON_IMAGE} AS serving
ARG DEVICE
RUN groupadd --gid 10001 textseam && useradd --uid 10001 --gid 10001 --home-dir /tmp --no-create-home textseam
COPY --from=install /opt/textseam/venv /opt/textseam/venv
COPY --from=repository /opt/textseam/repository/${DEVICE} /opt/textseam/repository/${DEVICE}
USER 10001:10001
ENV PATH=/opt/textseam/venv/bin:${PATH} \
    TEXTSEAM_HOST=0.0.0.0 \
    TEXTSEAM_METRICS_PORT=9464 \
    TEXTSEAM_REPOSITORY=/opt/textseam/repository/${DEVICE}
EXPOSE 50051 9464
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m \
    CMD python -c "import urllib.request as web; web.build_opener(web.ProxyHandler({})).open('http://127.0.0.1:${TEXTSEAM_METRICS_PORT}/readyz')"
ENTRYPOINT ["textseam"]
CMD ["serve"]
