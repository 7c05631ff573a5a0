resources: [temporal.yaml, ../../../../deploy/temporal]
components: [../../restricted]
labels: [{pairs: {app.kubernetes.io/name: temporal}, includeSelectors: true}]
