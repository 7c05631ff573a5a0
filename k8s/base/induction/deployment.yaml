apiVersion: apps/v1
kind: Deployment
metadata: {name: corex}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [induction, --port=50051]
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {cpu: 2, memory: 12Gi}
