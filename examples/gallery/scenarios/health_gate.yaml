files: [parent_crd.yaml]
workloads:
  pods:
    - {image: "app:broken", outcome: crashLoop}
# Neither twin scales down.
variants: [delete, recreate, namespace, input, drift, second-parent]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {replicas: 2, image: "app:1"}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {image: "app:broken"}}
  - patch: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {image: "app:1"}}
