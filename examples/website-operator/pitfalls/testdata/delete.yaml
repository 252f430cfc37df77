objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: dns}}
steps:
  - apply: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.27", host: blog.example.com}}
  - delete: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}}
