# The whole service on one host. Copy config/compose.env to .env and fill it in, then:
#   docker compose up --detach --wait
# See docs/deployment.md.

name: photojury

x-environment: &environment
  PHOTOJURY_DATABASE: postgresql://photojury:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/photojury
  PHOTOJURY_REDIS: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
  PHOTOJURY_TOKEN: ${PHOTOJURY_TOKEN:?set it in .env}
  PHOTOJURY_FLOWER_PASSWORD: ${PHOTOJURY_FLOWER_PASSWORD:?set it in .env}
  PHOTOJURY_ROOTS: ${PHOTOJURY_ROOTS:-${PHOTOS:+/photos}}
  PHOTOJURY_HOST: 0.0.0.0 # within the container; `ports` publishes on loopback only
  PHOTOJURY_PORT: ${PHOTOJURY_PORT:-8750}
  PHOTOJURY_FLOWER_PORT: ${PHOTOJURY_FLOWER_PORT:-5555}
  PHOTOJURY_URL: http://api:${PHOTOJURY_PORT:-8750}
  PHOTOJURY_FLOWER_URL: ${PHOTOJURY_FLOWER_URL:-http://127.0.0.1:${PHOTOJURY_FLOWER_PORT:-5555}}

x-logging: &logging
  driver: local # rotates

x-role: &role
  build: .
  env_file:
    - path: .env # any other setting, and the AWS_* keys
      required: false
  environment: *environment
  volumes:
    - cache:/cache
    - ${PHOTOS:-photos}:/photos:ro
    - ./config:/config:ro
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  init: true
  restart: unless-stopped
  stop_grace_period: 45s # lets a worker finish its batch
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: *logging

x-check: &check
  interval: 30s
  timeout: 20s
  start_period: 2m

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: photojury
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256mb
    healthcheck:
      # Over TCP, since the server that makes the database at first start has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=photojury]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    logging: *logging

  redis:
    image: redis:8
    command: [redis-server, /config/redis.conf, --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    volumes:
      - redis:/data
      - ./config/redis.conf:/config/redis.conf:ro
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      start_period: 1m
    restart: unless-stopped
    logging: *logging

  migrate:
    <<: *role
    command: [photojury, migrate]
    depends_on:
      postgres: { condition: service_healthy }
    restart: "no"

  api:
    <<: *role
    command: [photojury, api]
    ports:
      - 127.0.0.1:${PHOTOJURY_PORT:-8750}:${PHOTOJURY_PORT:-8750}
    healthcheck: { <<: *check, test: [CMD, photojury, health, api] }

  intake:
    <<: *role
    command: [photojury, intake]
    healthcheck: { <<: *check, test: [CMD, photojury, health, intake] }

  extract:
    <<: *role
    command: [photojury, worker, --queues, extract]
    healthcheck: { <<: *check, test: [CMD, photojury, health, worker] }

  curate:
    <<: *role
    command: [photojury, worker, --queues, "curate,train,deliver"]
    healthcheck: { <<: *check, test: [CMD, photojury, health, worker] }

  beat:
    <<: *role
    command: [photojury, beat]
    healthcheck: { <<: *check, test: [CMD, photojury, health, beat] }

  flower:
    <<: *role
    command: [photojury, flower]
    ports:
      - 127.0.0.1:${PHOTOJURY_FLOWER_PORT:-5555}:${PHOTOJURY_FLOWER_PORT:-5555}
    healthcheck: { <<: *check, test: [CMD, photojury, health, flower] }

volumes:
  cache: # the backbone's weights and graph
  photos: # stays empty; it stands in while PHOTOS is unset
  postgres:
  redis:
