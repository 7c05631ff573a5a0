resources: [../part]
nameSuffix: -verbalization
labels: [{pairs: {app.kubernetes.io/name: verbalization}, includeSelectors: true}]
patches: [{path: deployment.yaml}]
