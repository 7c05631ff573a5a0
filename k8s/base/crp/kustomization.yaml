resources: [../part]
nameSuffix: -crp
labels: [{pairs: {app.kubernetes.io/name: crp}, includeSelectors: true}]
images: [{name: corex-slim, newName: corex-torch}]
patches: [{path: deployment.yaml}]
