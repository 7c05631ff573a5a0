# Temporal in one pod, with its PostgreSQL in another.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [server, postgres, network.yaml]
configMapGenerator:
  - name: corex
    behavior: merge
    # With the namespace, since KEDA calls it from another.
    literals: ["COREX_TEMPORAL_ADDRESS=temporal.corex.svc:7233"]
