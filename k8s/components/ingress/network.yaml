apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway-from-ingress}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: gateway}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {corex/ingress: "true"}}
      ports: [{port: 8080}]
