files: [parent_crd.yaml]
# Neither twin scales down.
variants: [delete, recreate, namespace, input, drift, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 1}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
