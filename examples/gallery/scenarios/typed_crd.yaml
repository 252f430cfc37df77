apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: parents.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Parent, plural: parents}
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
              properties:
                replicas: {type: integer, minimum: 0, maximum: 9, default: 1}
                value: {type: string}
                secretName: {type: string}
                zones: {type: array, items: {type: string, enum: [east, west]}}
                backup:
                  type: object
                  properties: {enabled: {type: boolean}}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
