files: [parent_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {value: old}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {value: new}}
