# Scales crp and inference by their backlog in Temporal. It needs KEDA 2.20 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scalers.yaml, network.yaml]
patches:
  - target: {kind: HorizontalPodAutoscaler, name: corex-(crp|inference|worker)}
    patch: |-
      $patch: delete
      kind: any
      metadata: {name: any}
  # A shard that a worker has taken is no backlog, even while it waits for a replica. So the workers
  # take only as many as the most replicas can run: 2 times 4.
  - target: {kind: Deployment, name: corex-worker}
    patch: |-
      - {op: add, path: /spec/replicas, value: 2}
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --concurrency=4}
