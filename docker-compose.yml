# sh deploy/secrets.sh && docker compose up --build --wait. See docs/deployment.md.
name: corex

x-secrets:
  - &access-key ${STORE_ACCESS_KEY:?Make the secrets with sh deploy/secrets.sh}
  - &secret-key ${STORE_SECRET_KEY:?Make the secrets with sh deploy/secrets.sh}
  - &database-password ${TEMPORAL_DATABASE_PASSWORD:?Make the secrets with sh deploy/secrets.sh}

x-settings: &settings
  COREX_SERVICE_TOKEN: ${COREX_SERVICE_TOKEN:?Make the secrets with sh deploy/secrets.sh}
  COREX_METRICS_TOKEN: ${COREX_METRICS_TOKEN:?Make the secrets with sh deploy/secrets.sh}
  COREX_STORE: s3://corex
  AWS_ENDPOINT_URL: http://minio:9000
  AWS_ACCESS_KEY_ID: *access-key
  AWS_SECRET_ACCESS_KEY: *secret-key
  COREX_TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: corex
  COREX_INFERENCE_ADDRESS: corex-inference:50051
  COREX_CRP_ADDRESS: corex-crp:50052
  COREX_RELATIONS_ADDRESS: corex-relations:50053
  COREX_INDUCTION_ADDRESS: corex-induction:50054
  COREX_VERBALIZATION_ADDRESS: corex-verbalization:50055

x-server: &server
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # which rotates its files

x-check: &check
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 2m

x-slim: &slim
  <<: *server
  build: {context: ., dockerfile: deploy/Dockerfile, target: slim}
  entrypoint: [corex, service, --host=0.0.0.0, --metrics-port=9464]
  environment: *settings
  init: true
  read_only: true
  cap_drop: [ALL]
  volumes: [/tmp]  # not a tmpfs, since an upload may take gigabytes
  stop_grace_period: 35s  # a part drains for 25 s, and exits at most 4 s later
  depends_on:
    minio: {condition: service_healthy}
  healthcheck:
    <<: *check
    test:
      - CMD
      - python
      - -c
      - >-
        import http.client, sys;
        server = http.client.HTTPConnection("127.0.0.1", 9464);
        server.request("GET", "/healthz");
        sys.exit(server.getresponse().status != 200)

x-torch: &torch
  <<: *slim
  build: {context: ., dockerfile: deploy/Dockerfile, target: torch}

x-with-temporal: &with-temporal
  <<: *slim
  depends_on:
    minio: {condition: service_healthy}
    temporal-namespace: {condition: service_completed_successfully}

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.2
  restart: on-failure:5
  volumes: &temporal-files [./deploy/temporal:/config:ro]

# The aliases are the parts' names on Kubernetes, so that Prometheus needs one configuration.
services:
  gateway:
    <<: *with-temporal
    command: [gateway]
    networks: {default: {aliases: [corex-gateway]}}
    environment:
      <<: *settings
      COREX_TOKEN: ${COREX_TOKEN:?Make the secrets with sh deploy/secrets.sh}
      # Each of these is passed on if .env sets it.
      COREX_TOKENS:
      COREX_GRACE_SECONDS:
      COREX_MAX_FILES:
      COREX_MAX_FILE_BYTES:
      COREX_MAX_UNPACKED_BYTES:
      COREX_MAX_UPLOAD_BYTES:
    ports:
      - ${GATEWAY_HOST:-127.0.0.1}:${GATEWAY_PORT:-8080}:8080
      - ${GATEWAY_HOST:-127.0.0.1}:${GATEWAY_GRPC_PORT:-8081}:8081

  worker:
    <<: *with-temporal
    command: [worker]
    networks: {default: {aliases: [corex-worker]}}

  inference:
    <<: *torch
    command: [inference]
    networks: {default: {aliases: [corex-inference]}}

  crp: &crp
    <<: *torch
    command: [crp]
    networks: {default: {aliases: [corex-crp]}}

  crp-gpu:
    <<: *crp
    profiles: [gpu]
    command: [crp, --device=cuda]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  relations:
    <<: *slim
    command: [relations]
    networks: {default: {aliases: [corex-relations]}}

  induction:
    <<: *slim
    command: [induction]
    networks: {default: {aliases: [corex-induction]}}

  verbalization:
    <<: *slim
    command: [verbalization]
    networks: {default: {aliases: [corex-verbalization]}}

  minio:
    <<: *server
    # MinIO's own images are gone. This is a fork that takes the same command and variables.
    image: ${MINIO_IMAGE:-pgsty/silo:RELEASE.2026-09-16T00-00-00Z}
    command: [server, /data, "--address=0.0.0.0:9000"]
    environment:
      MINIO_ROOT_USER: *access-key
      MINIO_ROOT_PASSWORD: *secret-key
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    volumes: [store:/data]
    healthcheck:
      <<: *check
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9000/minio/health/cluster"]

  postgres:
    <<: *server
    image: postgres:16.11-alpine
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: *database-password
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      <<: *check
      # Over TCP, since the server that the image runs while it initialises has only a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]

  temporal-schema:
    <<: *temporal-tools
    entrypoint: [sh, /config/schema.sh]
    environment:
      SQL_HOST: postgres
      SQL_USER: temporal
      SQL_PASSWORD: *database-password
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    <<: *server
    image: temporalio/server:1.31.2
    environment:
      BIND_ON_IP: 0.0.0.0
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      DYNAMIC_CONFIG_FILE_PATH: /config/dynamic.yaml
    volumes: *temporal-files
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      # The answer comes from the database.
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:7243/api/v1/namespaces"]

  temporal-namespace:
    <<: *temporal-tools
    entrypoint: [sh, /config/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: corex
    depends_on:
      temporal: {condition: service_healthy}

  prometheus:
    <<: *server
    image: prom/prometheus:v3.5.2
    command:
      - --config.file=/config/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    secrets: [metrics-token]
    volumes: [./deploy/prometheus:/config:ro, metrics:/prometheus]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

secrets:
  metrics-token: {environment: COREX_METRICS_TOKEN}

volumes:
  store:
  database:
  metrics:
