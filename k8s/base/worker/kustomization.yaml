resources: [../part]
nameSuffix: -worker
labels: [{pairs: {app.kubernetes.io/name: worker}, includeSelectors: true}]
patches: [{path: deployment.yaml}]
