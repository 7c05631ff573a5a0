apiVersion: apps/v1
kind: Deployment
metadata: {name: corex}
spec:
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}  # there may be no GPU to spare
  template:
    spec:
      nodeSelector: {nvidia.com/gpu.present: "true"}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      containers:
        - name: main
          args: [crp, --port=50051, --device=cuda]
          resources:
            requests: {cpu: 2, memory: 3Gi}
            limits: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 1}
