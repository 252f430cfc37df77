files: [parent_crd.yaml]
outside: true
invariants:
  - name: no claim is deleted before its drain ends
    each: {apiVersion: v1, kind: PersistentVolumeClaim}
    rule: "!has(object.metadata.deletionTimestamp) || object.metadata.annotations.drain == 'done'"
# Neither twin calls off a drain.
variants: [delete, recreate, namespace, drift, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
  - settle
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 1}}
