# A user publishes a page, then edits it.
files: [page_crd.yaml]
steps:
  - apply: {apiVersion: example.com/v1, kind: Page, metadata: {name: home}, spec: {text: draft, port: 80}}
  - patch: {apiVersion: example.com/v1, kind: Page, metadata: {name: home}, spec: {text: final}}
