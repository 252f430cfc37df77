files: [typed_crd.yaml, rbac.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {value: blue}}
