steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop, annotations: {example.com/role: reader, example.com/team: web}}, spec: {image: "shop:1"}}
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop, annotations: {example.com/role: writer}}, spec: {image: "shop:1"}}
