# A user asks for a workspace.
files: [workspace_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Workspace, metadata: {name: notes}, spec: {size: 1Gi}}
