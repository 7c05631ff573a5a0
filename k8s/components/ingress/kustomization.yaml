# The REST API and the web page. Give the controller's namespace the label corex/ingress=true.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [ingress.yaml, network.yaml]
