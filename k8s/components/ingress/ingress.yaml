apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: corex
  # Uploads stream in, under the gateway's own limit, and a job's events stream out for hours.
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
spec:
  tls:
    - {hosts: [corex.example.com], secretName: corex-tls}
  rules:
    - host: corex.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: api-gateway, port: {name: http}}}
