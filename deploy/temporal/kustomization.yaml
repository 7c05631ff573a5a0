# Gives k8s/components/temporal the files that Compose mounts.
configMapGenerator:
  - name: temporal
    files: [dynamic.yaml, namespace.sh, schema.sh]
