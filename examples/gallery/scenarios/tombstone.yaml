files: [parent_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {}}
  - delete: {apiVersion: v1, kind: Pod, metadata: {name: a-0}}
