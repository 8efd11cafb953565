# Secrets come from the environment or from a file .env; docs/operations.md shows how to make them.
name: parzen

x-parzen: &parzen
  build: .
  restart: unless-stopped
  init: true
  depends_on:
    redis:
      condition: service_healthy

x-redis-url: &redis-url
  PARZEN_REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD to letters and digits}@redis:6379/0

x-worker: &worker
  <<: *parzen
  environment: *redis-url
  healthcheck:
    test: [CMD, parzen, worker, --check]
    interval: 30s
    start_period: 90s

services:
  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?Set REDIS_PASSWORD to letters and digits}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --rdbcompression
      - "no"
      - --maxmemory-policy
      - noeviction
      - --repl-diskless-sync-delay
      - "0"
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes:
      - store:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 5m

  api:
    <<: *parzen
    command: [api, --host, 0.0.0.0, --port, "8000"]
    env_file:
      - path: .env
        required: false
    environment:
      <<: *redis-url
      PARZEN_API_KEYS: ${PARZEN_API_KEYS:?Set PARZEN_API_KEYS to NAME:SECRET}
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *worker
    command: [worker]

  quick-worker:
    <<: *worker
    command: [worker, --quick, --workers, "1"]

volumes:
  store:
