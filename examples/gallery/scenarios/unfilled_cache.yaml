files: [parent_crd.yaml]
objects:
  - {apiVersion: v1, kind: Node, metadata: {name: n1}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: fast}, spec: {}}
