# docker build -t layeratlas .                              the dashboard, without torch
# docker build -t layeratlas-pipeline --target pipeline .   the pipeline, on the CPU

FROM python:3.15-slim AS build
ENV PIP_NO_CACHE_DIR=1 PATH=/opt/venv/bin:$PATH
WORKDIR /source
COPY requirements.txt .
# The pins alone come first, so that a change to the code reuses this layer.
RUN python -m venv /opt/venv \
    && grep == requirements.txt > pins.txt \
    && pip install --no-compile -r pins.txt
COPY . .
RUN pip install --no-deps .

FROM build AS build-pipeline
# For a GPU, give https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-compile --index-url "$TORCH_INDEX" torch==2.16.0 \
    && pip install --no-compile -c pins.txt ".[pipeline,cluster]" \
    && python -m spacy download en_core_web_sm

FROM python:3.15-slim AS runtime
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1
RUN useradd --create-home --uid 1000 atlas && install -d -o atlas /data
USER 1000
# An atlas.duckdb in this folder is opened in place of the one inside the image.
WORKDIR /data
ENTRYPOINT ["layeratlas"]

FROM runtime AS pipeline
COPY --from=build-pipeline /opt/venv /opt/venv
ENV HF_HOME=/data/.huggingface
CMD ["--help"]

FROM runtime AS dashboard
COPY --from=build /opt/venv /opt/venv
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8501); c.request('GET', '/_stcore/health'); assert c.getresponse().status == 200"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8501"]
