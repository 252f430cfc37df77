files: [parent_crd.yaml]
# Neither twin sees an edit that is taken back, as in applied_in_status.
variants: [delete, recreate, namespace, input, drift, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {value: old}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {value: new}}
