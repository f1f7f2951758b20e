# PostgreSQL, two replicas behind a proxy, the sandbox and Prometheus. See docs/guides/deployment.md.

x-replica: &replica
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  # Longer than the 60 s that a replica gives itself to drain.
  stop_grace_period: 65s
  environment:
    # This database has no certificate, and only the containers of this file can reach it.
    DATABASE_URL: postgres://gateway:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/breakwater?sslmode=disable
    JWT_SECRET: ${JWT_SECRET:?set it in .env}
    ADMIN_HOST: 0.0.0.0
    ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
    IDENTITY_URL: http://sandbox:4101
    POINTS_URL: http://sandbox:4102
    PAYMENTS_URL: main=http://sandbox:4103,backup=http://sandbox:4104
    PAYMENTS_WEBHOOK_SECRET: ${PAYMENTS_WEBHOOK_SECRET:?set it in .env}
    NOTIFICATIONS_URL: http://sandbox:4105
  depends_on:
    postgres: { condition: service_healthy }
    sandbox: { condition: service_healthy }

services:
  proxy:
    image: haproxy:3.2-alpine
    restart: unless-stopped
    ports: ['127.0.0.1:4000:4000']
    environment:
      LISTEN: ':4000'
      REPLICA_1: replica-1:4000
      REPLICA_2: replica-2:4000
      # Two replicas take 40,000 subscriptions each.
      MAX_STREAMS: '80000'
      MAX_CONNECTIONS: '90000'
    ulimits: { nofile: 200000 }
    volumes: ['./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro']
    depends_on:
      replica-1: { condition: service_healthy }
      replica-2: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:4000/readyz']
      interval: 5s

  replica-1:
    <<: *replica
    ports: ['127.0.0.1:4001:4001']

  replica-2:
    <<: *replica
    ports: ['127.0.0.1:4002:4001']

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: breakwater
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/gateway-role.sql:/docker-entrypoint-initdb.d/gateway-role.sql:ro
    healthcheck:
      # Over TCP: while it initializes, the image runs a temporary server on the socket alone.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, breakwater]
      interval: 2s
      retries: 30

  sandbox:
    build: .
    init: true
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    command: >-
      node --conditions=breakwater-source src/cli/main.ts
      sandbox --host 0.0.0.0 identity=4101 points=4102 payments=4103 notifications=4105
      --webhooks-to http://proxy:4000
    environment:
      PAYMENTS_WEBHOOK_SECRET: ${PAYMENTS_WEBHOOK_SECRET:?set it in .env}
    healthcheck:
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:4105/notifications').then((r) => process.exit(r.ok ? 0 : 1))",
        ]
      interval: 5s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ['127.0.0.1:9090:9090']
    environment:
      ADMIN_TOKEN: ${ADMIN_TOKEN:?set it in .env}
    # Prometheus takes a token from a file, but not from its environment.
    entrypoint:
      - sh
      - -c
      - printf %s "$$ADMIN_TOKEN" > /tmp/admin-token && exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    tmpfs: [/tmp]
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:9090/-/ready']
      interval: 5s

volumes:
  postgres:
  prometheus:
