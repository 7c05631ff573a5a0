# For users and the ingress. The headless one beside it is for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  ports:
    - {name: http, port: 8080}
    - {name: grpc, port: 8081, targetPort: grpc}
