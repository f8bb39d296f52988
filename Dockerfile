# One image for every role. docker-compose.yml gives each its command.

FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY photojury photojury
COPY app app
COPY workers workers
COPY producer producer
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/photojury \
    && /opt/photojury/bin/pip install --constraint constraints.txt .

FROM python:3.13-slim
# A new volume takes its owner from the folder that it covers.
RUN useradd --create-home --uid 10001 photojury \
    && install --directory --owner photojury --group photojury /cache /data
COPY --from=build /opt/photojury /opt/photojury
ENV PATH=/opt/photojury/bin:$PATH
ENV PHOTOJURY_DATA=/data
ENV PHOTOJURY_CACHE=/cache
ENV HF_HOME=/cache/huggingface
ENV PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
CMD ["photojury", "--help"]
