apiVersion: apps/v1
kind: Deployment
metadata: {name: corex}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [verbalization, --port=50051]
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {cpu: 2, memory: 3Gi}
