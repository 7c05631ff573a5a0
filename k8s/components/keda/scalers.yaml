apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: corex-crp}
spec:
  scaleTargetRef: {name: corex-crp}
  minReplicaCount: 1  # the gateway also calls it, past any queue
  maxReplicaCount: 8
  triggers:
    - type: temporal
      metadata:
        taskQueue: corex-crp
        queueTypes: activity
        targetQueueSize: "4"
        endpointFromEnv: COREX_TEMPORAL_ADDRESS
        namespaceFromEnv: TEMPORAL_NAMESPACE
        apiKeyFromEnv: TEMPORAL_API_KEY
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: corex-inference}
spec:
  scaleTargetRef: {name: corex-inference}
  minReplicaCount: 1  # the gateway also calls it, past any queue
  maxReplicaCount: 8
  triggers:
    - type: temporal
      metadata:
        taskQueue: corex-inference
        queueTypes: activity
        targetQueueSize: "4"
        endpointFromEnv: COREX_TEMPORAL_ADDRESS
        namespaceFromEnv: TEMPORAL_NAMESPACE
        apiKeyFromEnv: TEMPORAL_API_KEY
