# echo "CLICKHOUSE_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose run --rm spanledger keys create --role admin
# docker compose up --detach
services:
  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    user: "101:101"
    environment:
      CLICKHOUSE_USER: spanledger
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?choose a password and put it in .env}
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      # By its own name: while it sets itself up, it answers on loopback only.
      test: [CMD, wget, --quiet, --spider, "http://clickhouse:8123/ping"]
      interval: 5s
      timeout: 3s
      start_period: 60s
    restart: unless-stopped

  spanledger:
    build: .
    init: true
    environment:
      CLICKHOUSE_URL: http://spanledger@clickhouse:8123/spanledger
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?choose a password and put it in .env}
    # Plain HTTP, so for this machine only. Put a proxy with TLS in front to go further.
    ports:
      - 127.0.0.1:4317:4317
      - 127.0.0.1:4318:4318
    volumes:
      - spanledger:/data
    depends_on:
      clickhouse:
        condition: service_healthy
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4318/readyz').then((answer) => process.exit(answer.ok ? 0 : 1))"]
      interval: 10s
      timeout: 5s
      start_period: 30s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

volumes:
  clickhouse:
  spanledger:
