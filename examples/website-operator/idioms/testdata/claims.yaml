steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1", retainClaim: true}}
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: preview}, spec: {image: "shop:2"}}
  - delete: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}}
  - delete: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: preview}}
