objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: shop}, data: {currency: EUR}}
steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1"}}
  - patch: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:2"}}
  - settle
  - delete: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}}
    propagation: Orphan
