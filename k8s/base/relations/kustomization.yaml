resources: [../part]
nameSuffix: -relations
labels: [{pairs: {app.kubernetes.io/name: relations}, includeSelectors: true}]
patches: [{path: deployment.yaml}]
