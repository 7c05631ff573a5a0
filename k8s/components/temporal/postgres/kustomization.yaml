resources: [postgres.yaml]
components: [../../restricted]
labels: [{pairs: {app.kubernetes.io/name: postgres}, includeSelectors: true}]
