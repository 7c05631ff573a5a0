resources: [../part]
nameSuffix: -inference
labels: [{pairs: {app.kubernetes.io/name: inference}, includeSelectors: true}]
images: [{name: corex-slim, newName: corex-torch}]
patches: [{path: deployment.yaml}]
