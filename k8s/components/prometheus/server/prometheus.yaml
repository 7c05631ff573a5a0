apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec:
  ports: [{port: 9090}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: prometheus}
spec:
  serviceName: prometheus
  template:
    spec:
      containers:
        - name: main
          image: prom/prometheus:v3.5.2
          args:
            - --config.file=/config/prometheus.yml
            - --storage.tsdb.path=/prometheus
            - --storage.tsdb.retention.size=4GB
          readinessProbe: {httpGet: {port: 9090, path: /-/ready}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /prometheus}
            - {name: files, mountPath: /config}
            - {name: token, mountPath: /run/secrets}
      volumes:
        - {name: files, configMap: {name: prometheus}}
        - name: token
          secret: {secretName: corex, items: [{key: COREX_METRICS_TOKEN, path: metrics-token}]}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
