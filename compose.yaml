# Untested: no container engine has run this file.
# Put the three secrets, and those that your hosts' settings name, in .env. Make each with: openssl rand -hex 32
services:
  hatchway:
    build: .
    command: [serve, --config, /etc/hatchway/hatchway.yaml]
    env_file: .env
    environment:
      DATABASE_URL: postgres://hatchway:${POSTGRES_PASSWORD:?}@postgres/hatchway
      HATCHWAY_ADMIN_TOKEN: ${HATCHWAY_ADMIN_TOKEN:?}
      HATCHWAY_SECRET_KEY: ${HATCHWAY_SECRET_KEY:?}
    ports: ['127.0.0.1:3000:3000']
    volumes:
      - ./settings:/etc/hatchway:ro # hatchway.yaml, and the documents that it names
      - hatchway:/var/lib/hatchway
    stop_grace_period: 10m # writes in flight finish first
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: hatchway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['postgres:/var/lib/postgresql']
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hatchway]
      interval: 2s
      retries: 30

volumes:
  hatchway:
  postgres:
