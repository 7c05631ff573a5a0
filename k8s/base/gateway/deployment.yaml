apiVersion: apps/v1
kind: Deployment
metadata: {name: corex}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [gateway, --port=8080, --grpc-port=50051]
          # Four uploads at once may each take 10 GiB of scratch space.
          resources:
            requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 10Gi}
            limits: {cpu: 2, memory: 4Gi, ephemeral-storage: 42Gi}
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: COREX_TOKEN
              valueFrom: {secretKeyRef: {name: corex, key: COREX_TOKEN}}
            - name: COREX_TOKENS
              valueFrom: {secretKeyRef: {name: corex, key: COREX_TOKENS, optional: true}}
