# A user creates a database, then adds replicas. It asserts nothing: reckon's
# own checks judge every run.
name: database
files: [database_crd.yaml]
workloads: {}
steps:
  - apply:
      apiVersion: example.com/v1
      kind: Database
      metadata: {name: orders}
      spec: {version: "16"}
  - patch:
      apiVersion: example.com/v1
      kind: Database
      metadata: {name: orders}
      spec: {replicas: 2}
