# The replicaset controller does not keep this promise: after a restart onto an old view of Pods, it makes more.
workloads: {controllers: false}
faults: [stale-restart, lag]
steps:
  - apply:
      apiVersion: apps/v1
      kind: ReplicaSet
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
invariants:
  - name: never a Pod too many
    rule: objects.filter(o, o.kind == "Pod").size() <= 1
