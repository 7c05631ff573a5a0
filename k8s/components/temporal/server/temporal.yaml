apiVersion: v1
kind: Service
metadata: {name: temporal}
spec:
  ports: [{port: 7233}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: temporal}
spec:
  strategy: {type: Recreate}  # two pods would form a cluster, and the policies keep them apart
  template:
    spec:
      initContainers:
        - &tools
          name: schema
          image: temporalio/admin-tools:1.31.2
          command: [sh, /config/schema.sh]
          env:
            - {name: SQL_HOST, value: postgres}
            - {name: SQL_USER, value: temporal}
            - name: SQL_PASSWORD
              valueFrom: &password {secretKeyRef: {name: corex, key: TEMPORAL_DATABASE_PASSWORD}}
          securityContext:
            runAsUser: 1000  # the images' own
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 512Mi}
          volumeMounts: &mounts [{name: files, mountPath: /config}, {name: tmp, mountPath: /tmp}]
      containers:
        - name: main
          image: temporalio/server:1.31.2
          securityContext: {runAsUser: 1000}
          env:
            - {name: BIND_ON_IP, value: 0.0.0.0}
            - {name: TEMPORAL_BROADCAST_ADDRESS, value: 127.0.0.1}  # its services share this pod
            - {name: DB, value: postgres12}
            - {name: DYNAMIC_CONFIG_FILE_PATH, value: /config/dynamic.yaml}
            - {name: POSTGRES_SEEDS, value: postgres}
            - {name: POSTGRES_USER, value: temporal}
            - {name: POSTGRES_PWD, valueFrom: *password}
          readinessProbe: {httpGet: {port: 7243, path: /api/v1/namespaces}, timeoutSeconds: 5}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts: *mounts
        # Not a Job, which could not be applied again after a change.
        - <<: *tools
          name: namespace
          command: [sh, -c, "trap exit TERM; sh /config/namespace.sh || exit; sleep infinity & wait"]
          env:
            - {name: TEMPORAL_ADDRESS, value: "127.0.0.1:7233"}
            - name: TEMPORAL_NAMESPACE
              valueFrom: {configMapKeyRef: {name: corex, key: TEMPORAL_NAMESPACE}}
      volumes: [{name: files, configMap: {name: temporal}}, {name: tmp, emptyDir: {}}]
