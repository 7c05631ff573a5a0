apiVersion: apps/v1
kind: Deployment
metadata: {name: corex}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [inference, --port=50051]
          resources:
            requests: {cpu: 2, memory: 2560Mi}
            limits: {cpu: 2, memory: 6Gi}
