files: [parent_crd.yaml]
workloads: {}
objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: standard
      annotations: {storageclass.kubernetes.io/is-default-class: "true"}
    provisioner: example.com/disks
    allowVolumeExpansion: true
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {size: 10}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {size: 15}}
