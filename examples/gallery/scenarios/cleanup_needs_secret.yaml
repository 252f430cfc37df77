files: [typed_crd.yaml]
objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: correct-horse}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {secretName: login}}
