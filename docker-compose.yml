# Docker's default is to keep every line.
x-logging: &logging
  driver: json-file
  options:
    max-size: 10m
    max-file: "5"

services:
  proxy:
    image: caddy:2
    restart: unless-stopped
    logging: *logging
    ports:
      - "${IMPATIENCE_HTTP_PORT:-80}:${IMPATIENCE_HTTP_PORT:-80}"
      - "${IMPATIENCE_HTTPS_PORT:-443}:${IMPATIENCE_HTTPS_PORT:-443}"
    environment:
      IMPATIENCE_DOMAIN: ${IMPATIENCE_DOMAIN:-localhost}
      IMPATIENCE_HTTP_PORT: ${IMPATIENCE_HTTP_PORT:-80}
      IMPATIENCE_HTTPS_PORT: ${IMPATIENCE_HTTPS_PORT:-443}
    volumes:
      - ./deploy:/etc/caddy:ro
      - certificates:/data
    depends_on:
      server:
        condition: service_healthy

  server:
    build: .
    restart: unless-stopped
    logging: *logging
    deploy:
      replicas: ${IMPATIENCE_NODES:-2}
    # A node takes up to 10 s to finish its commits and send its clients to the others.
    stop_grace_period: 15s
    environment:
      DATABASE_URL: postgresql://impatience@postgres/impatience
      # Apart from the URL, so that any characters will do.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      REDIS_URL: redis://valkey:6379
      IMPATIENCE_CONTACT: ${IMPATIENCE_CONTACT:-}
      IMPATIENCE_OUTBOUND_HOSTS: ${IMPATIENCE_OUTBOUND_HOSTS:-}
      # Wherever Docker puts the proxy. No node has a published port, so a visitor can't go round it.
      IMPATIENCE_TRUSTED_PROXIES: 10.0.0.0/8 172.16.0.0/12 192.168.0.0/16
    volumes:
      # The last heartbeat, by which a node notices that the database was restored.
      - heartbeats:/home/impatience/.local/state/impatience
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    # The details of an error can quote a row, and so a seed.
    command: ["postgres", "-c", "log_error_verbosity=terse", "-c", "max_connections=200"]
    environment:
      POSTGRES_USER: impatience
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's set-up phase doesn't listen on.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "impatience"]
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:8
    restart: unless-stopped
    logging: *logging
    command: ["valkey-server", "--save", ""]
    healthcheck:
      test: ["CMD", "valkey-cli", "ping"]
      interval: 2s
      retries: 30

networks:
  default:
    # Without it, Docker relays IPv6 visitors from one IPv4 address, and they all share its limits.
    enable_ipv6: true

volumes:
  certificates:
  heartbeats:
  postgres:
