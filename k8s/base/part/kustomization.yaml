# What every part has. Each folder beside this one gives it a name, a command and its resources.
resources: [deployment.yaml, companions.yaml]
components: [../../components/restricted]
labels:
  - pairs: {app.kubernetes.io/component: part}
    includeSelectors: true
