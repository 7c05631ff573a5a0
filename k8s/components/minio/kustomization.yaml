# A store on one volume, with no replica.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [server, network.yaml]
configMapGenerator:
  - name: corex
    behavior: merge
    literals: ["AWS_ENDPOINT_URL=http://minio:9000"]
