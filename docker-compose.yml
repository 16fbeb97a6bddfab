services:
  server:
    build: .
    restart: unless-stopped
    ports:
      - "${IMPATIENCE_PORT:-8000}:8000"
    environment:
      DATABASE_URL: postgresql://impatience@postgres/impatience
      # Apart from the URL, so that any characters will do.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
      REDIS_URL: redis://valkey:6379
    depends_on:
      postgres:
        condition: service_healthy
      valkey:
        condition: service_healthy

  postgres:
    image: postgres:17
    restart: unless-stopped
    # The details of an error can quote a row, and so a seed.
    command: ["postgres", "-c", "log_error_verbosity=terse"]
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
    command: ["valkey-server", "--save", ""]
    healthcheck:
      test: ["CMD", "valkey-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  postgres:
