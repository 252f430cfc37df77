files: [parent_crd.yaml]
# Neither twin asks whether a cached parent still exists.
variants: [drift, revert, edit]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 1}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
