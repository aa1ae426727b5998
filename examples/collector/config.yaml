# An OpenTelemetry Collector (contrib) that passes every span on to spanledger, and keeps spans on disk while it cannot.
# Put no sampler in this pipeline: a span that is dropped is cost that is never counted.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
      http:
        endpoint: 0.0.0.0:4318

exporters:
  otlphttp/spanledger:
    endpoint: http://spanledger:4318
    headers:
      Authorization: Bearer ${env:SPANLEDGER_INGEST_KEY}
    retry_on_failure:
      # Never give up. A span that arrives twice counts once.
      max_elapsed_time: 0s
    sending_queue:
      storage: file_storage
      queue_size: 100000

extensions:
  file_storage:
    directory: /queue

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [otlphttp/spanledger]
