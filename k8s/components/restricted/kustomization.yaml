# The restricted pod security standard, and more. It is for pods whose container is named "main".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - target: {kind: Deployment|StatefulSet|Job}
    patch: |-
      kind: any
      metadata: {name: any}
      spec:
        template:
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false  # or Services would set variables such as COREX_API_PORT
            securityContext:
              runAsNonRoot: true
              runAsUser: 10001
              runAsGroup: 10001
              fsGroup: 10001
              fsGroupChangePolicy: OnRootMismatch
              seccompProfile: {type: RuntimeDefault}
            containers:
              - name: main
                securityContext:
                  allowPrivilegeEscalation: false
                  readOnlyRootFilesystem: true
                  capabilities: {drop: [ALL]}
