# A user asks for a bucket, and later deletes it.
objects:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: buckets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Bucket, plural: buckets}
      versions:
        - name: v1
          served: true
          storage: true
          schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Bucket, metadata: {name: photos}}
  - delete: {apiVersion: example.com/v1, kind: Bucket, metadata: {name: photos}}
