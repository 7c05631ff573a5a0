# It has no effect where Temporal is outside.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: temporal-from-keda}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: temporal}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: keda}}
      ports: [{port: 7233}]
