apiVersion: v1
kind: ServiceAccount
metadata:
  name: corex
---
# Headless, since a cluster IP would tie each caller's one connection to one pod.
apiVersion: v1
kind: Service
metadata:
  name: corex
spec:
  clusterIP: None
  ports:
    - {name: grpc, port: 50051}
    - {name: metrics, port: 9464}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: corex
spec:
  selector: {matchLabels: {}}  # kustomize fills in the part's labels
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: corex
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: corex}
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
