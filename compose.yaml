# All of Accessio behind http://127.0.0.1:8000. Fill in .env first: see docs/operations.md.
x-accessio: &accessio
  image: accessio:local
  pull_policy: never
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # A volume and not tmpfs: downloads and WARC files pass through here.
  volumes: [/tmp]
  shm_size: 512m
  stop_grace_period: 40s
  env_file: .env
  environment:
    ACCESSIO_DATA: /tmp/accessio
    # Only the gateway has a published port, so its X-Forwarded headers are believed.
    FORWARDED_ALLOW_IPS: "*"
    ACCESSIO_API_URL: http://gateway:8000
    ACCESSIO_DATABASE_URL: postgresql://accessio:${POSTGRES_PASSWORD:?Set it in .env}@postgres/accessio
    ACCESSIO_BROKER_URL: amqp://accessio:${RABBITMQ_PASSWORD:?Set it in .env}@rabbitmq/%2F
    ACCESSIO_STORE_URL: s3://accessio:${S3_PASSWORD:?Set it in .env}@accessio?endpoint=http://s3:8333
  depends_on:
    migrate: {condition: service_completed_successfully}
    rabbitmq: {condition: service_healthy}
    s3: {condition: service_healthy}
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import http.client as h; c = h.HTTPConnection("127.0.0.1", 8000); c.request("GET", "/readyz"); exit(c.getresponse().status != 200)
    interval: 15s
    timeout: 10s
    start_period: 60s

services:
  gateway:
    <<: *accessio
    command: gateway --host 0.0.0.0 --upstream {service}:8000 --resolver 127.0.0.11
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]

  crawler: {<<: *accessio, command: serve crawler --host 0.0.0.0}
  dashboard: {<<: *accessio, command: serve dashboard --host 0.0.0.0}
  harvester: {<<: *accessio, command: serve harvester --host 0.0.0.0}
  ingest: {<<: *accessio, command: serve ingest --host 0.0.0.0}
  linkrobust: {<<: *accessio, command: serve linkrobust --host 0.0.0.0}
  publisher: {<<: *accessio, command: serve publisher --host 0.0.0.0}
  renderer: {<<: *accessio, command: serve renderer --host 0.0.0.0}
  search: {<<: *accessio, command: serve search --host 0.0.0.0}
  transformer: {<<: *accessio, command: serve transformer --host 0.0.0.0}
  webhook: {<<: *accessio, command: serve webhook --host 0.0.0.0}

  migrate:
    <<: *accessio
    build: .
    pull_policy: build
    command: migrate --schema-only
    restart: "no"
    healthcheck: {disable: true}
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    command: postgres -c max_connections=300
    environment:
      POSTGRES_USER: accessio
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U accessio
      interval: 5s
      retries: 12

  rabbitmq:
    image: rabbitmq:4.1
    restart: unless-stopped
    # The data folder is named after the host.
    hostname: rabbitmq
    environment:
      RABBITMQ_DEFAULT_USER: accessio
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?Set it in .env}
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    healthcheck:
      # Not rabbitmq-diagnostics: run as root too early, it makes a cookie that the server cannot read.
      test: [CMD, bash, -c, "</dev/tcp/127.0.0.1/5672"]
      interval: 5s
      retries: 24

  s3:
    image: chrislusf/seaweedfs:4.47
    restart: unless-stopped
    command: mini -dir=/data -master.telemetry=false
    environment:
      AWS_ACCESS_KEY_ID: accessio
      AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?Set it in .env}
      S3_BUCKET: accessio
    volumes: ["s3:/data"]
    healthcheck:
      test: nc -z s3 8333
      interval: 5s
      retries: 24

volumes:
  postgres:
  rabbitmq:
  s3:
