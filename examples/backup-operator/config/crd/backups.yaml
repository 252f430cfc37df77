apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.db.example.com}
spec:
  group: db.example.com
  names: {kind: Backup, plural: backups}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [database]
            properties:
              database: {type: string}
            x-kubernetes-validations: [{rule: self == oldSelf, message: spec is immutable}]
