resources: [minio.yaml]
components: [../../restricted]
labels: [{pairs: {app.kubernetes.io/name: minio}, includeSelectors: true}]
