# A Deployment is made and then rolled out, by controllers that are not reckon's.
workloads: {controllers: false}
faults: [crash, stale-restart, lag, drop-watch, expire-watch]
steps:
  - apply:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        # Old ReplicaSets would be a history, which FRESH reports.
        revisionHistoryLimit: 0
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
  - patch:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          spec: {containers: [{name: web, image: "web:2"}]}
expect:
  - name: the rollout is complete
    each: {apiVersion: apps/v1, kind: Deployment}
    rule: object.status.replicas == 2 && object.status.updatedReplicas == 2 && object.status.availableReplicas == 2
