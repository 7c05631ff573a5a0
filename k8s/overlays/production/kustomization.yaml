# With an outside store and Temporal. Replace each example.com here, and the addresses in network.yaml.
namespace: corex
resources: [../../base, network.yaml]
components:
  - ../../components/ingress
  - ../../components/prometheus
images:
  - {name: corex-slim, newName: registry.example.com/corex-slim, newTag: 0.1.0}
  - {name: corex-torch, newName: registry.example.com/corex-torch, newTag: 0.1.0}
configMapGenerator:
  - name: corex
    behavior: merge
    literals:
      - COREX_STORE=s3://corex
      - AWS_ENDPOINT_URL=https://s3.example.com
      - COREX_TEMPORAL_ADDRESS=temporal.example.com:7233
      - TEMPORAL_NAMESPACE=corex
patches:
  - target: {kind: Ingress}
    patch: |-
      - {op: replace, path: /spec/rules/0/host, value: corex.example.com}
      - {op: replace, path: /spec/tls/0/hosts/0, value: corex.example.com}
  - target: {kind: HorizontalPodAutoscaler, name: corex-(gateway|worker)}
    patch: |-
      - {op: replace, path: /spec/minReplicas, value: 2}
