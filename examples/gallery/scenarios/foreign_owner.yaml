files: [parent_crd.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: ingress}}
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {}}
  - delete: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}}
