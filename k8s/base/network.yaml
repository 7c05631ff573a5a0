# A call needs two openings: out of its caller, and into the part that it calls.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-all-but-dns}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: gateway-to-services}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: gateway}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [inference, crp, verbalization]}]}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: worker-to-services}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: worker}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [inference, crp, relations, induction, verbalization]}]}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: induction-to-inference}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: induction}}
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector: {matchLabels: {app.kubernetes.io/name: inference}}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services-from-gateway}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [inference, crp, verbalization]}]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: gateway}}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: services-from-worker}
spec:
  podSelector: {matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [inference, crp, relations, induction, verbalization]}]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: worker}}
      ports: [{port: 50051}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: inference-from-induction}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: inference}}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: {matchLabels: {app.kubernetes.io/name: induction}}
      ports: [{port: 50051}]
