files: [parent_crd.yaml]
# Neither twin scales down, or expects a member without an owner.
variants: [recreate, namespace, input, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
  - delete: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}}
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
