# Gives k8s/components/prometheus the files that Compose mounts.
configMapGenerator:
  - name: prometheus
    files: [alerts.yml, prometheus.yml]
