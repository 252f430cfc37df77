steps:
  - apply: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.27"}}
  - patch: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}, spec: {image: "nginx:1.28"}}
  - delete: {apiVersion: web.example.com/v1, kind: Website, metadata: {name: blog}}
invariants:
  - name: the webhook gives every Website a host
    each: {apiVersion: web.example.com/v1, kind: Website}
    rule: object.spec.host == 'blog.default.example.com'
