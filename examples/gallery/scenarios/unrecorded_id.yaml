files: [parent_crd.yaml]
outside: true
# Neither twin deletes its bucket.
variants: [input, drift, revert, edit]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {}}
