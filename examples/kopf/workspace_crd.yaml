apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: workspaces.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Workspace, plural: workspaces}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              properties:
                size:
                  type: string
                  # The operator does not resize a claim.
                  x-kubernetes-validations: [{rule: self == oldSelf, message: size cannot be changed}]
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
