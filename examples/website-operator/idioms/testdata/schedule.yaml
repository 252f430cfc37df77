steps:
  - apply: {apiVersion: idioms.example.com/v1, kind: App, metadata: {name: backup}, spec: {image: "backup:1", every: 15m}}
  - wait: 40m
