global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: corex
    authorization:
      credentials_file: /run/secrets/metrics-token
    # Under Compose and Kubernetes alike, a name resolves to all replicas of its part.
    dns_sd_configs:
      - type: A
        port: 9464
        names:
          - corex-gateway
          - corex-worker
          - corex-inference
          - corex-crp
          - corex-relations
          - corex-induction
          - corex-verbalization
    relabel_configs:
      - source_labels: [__meta_dns_name]
        regex: corex-(.+)
        target_label: part
