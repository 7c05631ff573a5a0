apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  ports: [{port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  template:
    spec:
      containers:
        - name: main
          image: postgres:16.11-alpine
          securityContext: {runAsUser: 70}  # the image's own, since initdb needs its user's name
          env:
            - {name: PGDATA, value: /data/postgres}
            - {name: POSTGRES_USER, value: temporal}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: corex, key: TEMPORAL_DATABASE_PASSWORD}}
          readinessProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=temporal]}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: socket, mountPath: /var/run/postgresql}
      volumes: [{name: tmp, emptyDir: {}}, {name: socket, emptyDir: {}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
