resources: [../part, service.yaml]
nameSuffix: -gateway
labels: [{pairs: {app.kubernetes.io/name: gateway}, includeSelectors: true}]
patches: [{path: deployment.yaml}]
