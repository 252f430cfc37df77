steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:1", revisionHistoryLimit: 1}}
  - patch: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:2"}}
  - patch: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:3"}}
  - patch: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}, spec: {image: "shop:2"}}
  - delete: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: shop}}
