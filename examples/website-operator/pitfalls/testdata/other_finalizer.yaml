steps:
  - apply: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.27"}}
  - apply: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog, finalizers: [backup.example.com/snapshot]}, spec: {image: "nginx:1.27"}}
