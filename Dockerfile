FROM python:3.13-slim-trixie AS build
COPY . /source
RUN python -m venv /opt/impatience \
    && /opt/impatience/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.13-slim-trixie
# For backup and restore. It must be no older than the compose file's Postgres.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/impatience /opt/impatience
ENV PATH=/opt/impatience/bin:$PATH
RUN useradd --create-home impatience
USER impatience
# A volume takes its owner from the directory that it is mounted on.
RUN mkdir --parents /home/impatience/.local/state/impatience
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=4)"]
CMD ["impatience", "serve", "--host", "0.0.0.0"]
