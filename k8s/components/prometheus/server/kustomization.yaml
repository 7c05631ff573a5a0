resources: [prometheus.yaml, ../../../../deploy/prometheus]
components: [../../restricted]
labels: [{pairs: {app.kubernetes.io/name: prometheus}, includeSelectors: true}]
