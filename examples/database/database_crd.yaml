apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: databases.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, plural: databases, shortNames: [db]}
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
              required: [version]
              properties:
                version: {type: string}
                replicas: {type: integer, minimum: 1, default: 1}
            status:
              type: object
              properties:
                observedGeneration: {type: integer}
                phase: {type: string, enum: [Migrating, Serving]}
