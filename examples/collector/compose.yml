# Adds a Collector on ports 14317 (gRPC) and 14318 (HTTP). From the top of the repository:
# echo "SPANLEDGER_INGEST_KEY=$(docker compose run --rm -T spanledger keys create collector --role ingest)" >> .env
# docker compose -f docker-compose.yml -f examples/collector/compose.yml up --detach
services:
  # A new volume belongs to root, and the Collector does not run as root.
  collector-queue:
    image: busybox:1.37
    command: [chown, "10001:10001", /queue]
    volumes:
      - collector:/queue

  collector:
    image: otel/opentelemetry-collector-contrib:0.135.0
    user: "10001:10001"
    environment:
      SPANLEDGER_INGEST_KEY: ${SPANLEDGER_INGEST_KEY:?make an ingest key and put it in .env}
    ports:
      - 127.0.0.1:14317:4317
      - 127.0.0.1:14318:4318
    volumes:
      - ./examples/collector/config.yaml:/etc/otelcol-contrib/config.yaml:ro
      - collector:/queue
    depends_on:
      collector-queue:
        condition: service_completed_successfully
      spanledger:
        condition: service_healthy
    restart: unless-stopped

volumes:
  collector:
