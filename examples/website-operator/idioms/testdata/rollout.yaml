steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: Rollout, metadata: {name: shop}, spec: {image: "shop:1"}}
  - patch: {apiVersion: idioms.example.com/v1, kind: Rollout, metadata: {name: shop}, spec: {image: "shop:2"}}
  - patch: {apiVersion: idioms.example.com/v1, kind: Rollout, metadata: {name: shop}, spec: {reason: a faster checkout}}
