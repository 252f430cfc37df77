files: [parent_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {labels: {tier: web, canary: "yes"}}}
  - apply: {apiVersion: example.com/v1, kind: Parent, metadata: {name: a}, spec: {labels: {tier: web}}}
