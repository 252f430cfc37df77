files: [parent_crd.yaml]
workloads:
  pods:
    - {stopAfter: 5s}
# Neither twin scales up.
variants: [delete, recreate, namespace, input, drift, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 1}}
