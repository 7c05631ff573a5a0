apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: parts-to-minio}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: part}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: minio}}
      ports: [{port: 9000}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: minio-from-parts}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: minio}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/component: part}}
      ports: [{port: 9000}]
