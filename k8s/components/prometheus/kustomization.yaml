# Prometheus with the alerts. Give Grafana's namespace the label corex/monitoring=true.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [server, network.yaml]
