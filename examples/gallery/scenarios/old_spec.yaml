files: [parent_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 1}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2}}
