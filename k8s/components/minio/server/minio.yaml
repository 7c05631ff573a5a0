apiVersion: v1
kind: Service
metadata: {name: minio}
spec:
  ports: [{port: 9000}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: minio}
spec:
  serviceName: minio
  template:
    spec:
      containers:
        - name: main
          image: pgsty/silo:RELEASE.2026-09-16T00-00-00Z
          # A folder of its own, since the volume's top may hold a lost+found that it cannot read.
          args: [server, /data/store]
          env:
            - {name: HOME, value: /tmp}
            - {name: MINIO_BROWSER, value: "off"}
            - {name: MINIO_UPDATE, value: "off"}
            - name: MINIO_ROOT_USER
              valueFrom: {secretKeyRef: {name: corex, key: STORE_ACCESS_KEY}}
            - name: MINIO_ROOT_PASSWORD
              valueFrom: {secretKeyRef: {name: corex, key: STORE_SECRET_KEY}}
          readinessProbe: {httpGet: {port: 9000, path: /minio/health/cluster}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts: [{name: data, mountPath: /data}, {name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 50Gi}}}
