resources: [../part]
nameSuffix: -induction
labels: [{pairs: {app.kubernetes.io/name: induction}, includeSelectors: true}]
patches: [{path: deployment.yaml}]
