# Policies know no host names. Put in the addresses of your store and your Temporal.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: parts-to-store}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: part}}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 192.0.2.0/24}
      ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: clients-to-temporal}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [gateway, worker]}]}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock: {cidr: 198.51.100.0/24}
      ports: [{port: 7233}]
