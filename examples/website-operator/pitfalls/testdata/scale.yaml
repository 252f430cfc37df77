# The generation that a server was made for depends on the way taken.
ignore: ['metadata.annotations']
steps:
  - apply: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.27", replicas: 2}}
  - settle
  - patch: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {replicas: 1}}
  - settle
  - patch: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {replicas: 2}}
