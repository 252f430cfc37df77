steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1", args: [--debug]}}
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1"}}
