files: [parent_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a, labels: {backup: daily}}}
  - delete: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}}
