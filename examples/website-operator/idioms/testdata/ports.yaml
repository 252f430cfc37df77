objects:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: ports}}
steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1"}}
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: blog}, spec: {image: "blog:1"}}
  - delete: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}}
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: wiki}, spec: {image: "wiki:1"}}
