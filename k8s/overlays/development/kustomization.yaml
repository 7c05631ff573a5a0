# Everything, on one node without a GPU, from images that are loaded onto it.
namespace: corex
resources: [../../base]
components:
  - ../../components/cpu-only
  - ../../components/minio
  - ../../components/temporal
  - ../../components/prometheus
images:
  - {name: corex-slim, newTag: dev}
  - {name: corex-torch, newTag: dev}
patches:
  # So that it fits a laptop. The limits stay.
  - target: {kind: Deployment, labelSelector: app.kubernetes.io/component=part}
    patch: |-
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: {cpu: 100m, memory: 512Mi, ephemeral-storage: 256Mi}
  - target: {kind: HorizontalPodAutoscaler}
    patch: |-
      $patch: delete
      kind: any
      metadata: {name: any}
