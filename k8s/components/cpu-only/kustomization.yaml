# For a cluster without GPUs.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment, name: corex-crp}
    patch: |-
      - {op: remove, path: /spec/template/spec/nodeSelector}
      - {op: remove, path: /spec/template/spec/tolerations}
      - {op: remove, path: /spec/template/spec/containers/0/resources/limits/nvidia.com~1gpu}
      - {op: test, path: /spec/template/spec/containers/0/args/2, value: --device=cuda}
      - {op: remove, path: /spec/template/spec/containers/0/args/2}
