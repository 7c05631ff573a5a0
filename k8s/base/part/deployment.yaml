apiVersion: apps/v1
kind: Deployment
metadata:
  name: corex
spec:
  template:
    spec:
      serviceAccountName: corex
      terminationGracePeriodSeconds: 40  # 5 s before the stop, 25 s to drain, and 4 s to exit
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {}}  # kustomize fills in the part's labels
      containers:
        - name: main
          image: corex-slim
          command: [corex, service, --host=0.0.0.0, --health-port=8086, --metrics-port=9464]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: metrics, containerPort: 9464}
          envFrom:
            - configMapRef: {name: corex}
          env:
            # Or the libraries start a thread for each core of the node, and are throttled.
            - name: OMP_NUM_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
            - name: NUMBA_NUM_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu}}
            - name: COREX_SERVICE_TOKEN
              valueFrom: {secretKeyRef: {name: corex, key: COREX_SERVICE_TOKEN}}
            - name: COREX_METRICS_TOKEN
              valueFrom: {secretKeyRef: {name: corex, key: COREX_METRICS_TOKEN}}
            - name: AWS_ACCESS_KEY_ID
              valueFrom: {secretKeyRef: {name: corex, key: STORE_ACCESS_KEY}}
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom: {secretKeyRef: {name: corex, key: STORE_SECRET_KEY}}
            - name: TEMPORAL_API_KEY
              valueFrom: {secretKeyRef: {name: corex, key: TEMPORAL_API_KEY, optional: true}}
          # Only readiness depends on the store and Temporal, so their outage restarts nothing.
          startupProbe:
            grpc: {port: 8086, service: liveness}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          livenessProbe:
            grpc: {port: 8086, service: liveness}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            grpc: {port: 8086}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: {sleep: {seconds: 5}}  # for the ingress and DNS to forget the pod
          resources:
            requests: {ephemeral-storage: 256Mi}
            limits: {ephemeral-storage: 4Gi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
