# More of deleting: options, Pods, evictions and dry runs.
crds:
  widget: &widget
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, singular: widget, kind: Widget}
      versions:
      - name: v1
        served: true
        storage: true
        subresources:
          status: {}
          scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.ready, labelSelectorPath: .status.selector}
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}

cases:
- name: a forced delete leaves a Pod that a finalizer holds, until that goes
  steps:
  - &held-pod {POST: &pods "${core}/pods", body: {metadata: &held {name: a, finalizers: [example.com/f]}, spec: &bound {nodeName: n1, containers: &c [{name: c, image: i}]}}, only: &metadata [kind, metadata], as: a}
  - &delete-pod {DELETE: &pod "${core}/pods/a", only: *metadata}
  - &force {DELETE: "${core}/pods/a?gracePeriodSeconds=0", only: *metadata}
  - {DELETE: "${core}/pods/a?gracePeriodSeconds=10", only: *metadata}
  - {PATCH: *pod, type: merge, body: &release {metadata: {finalizers: null}}, only: *metadata}
  - &get-pod {GET: *pod, only: *metadata}
- name: a watch sees a Pod on no node marked and then deleted
  steps:
  - &unbound {POST: *pods, body: {metadata: {name: a}, spec: {containers: *c}}, only: *metadata, as: a}
  - *delete-pod
  - &pod-events {WATCH: "${core}/pods?resourceVersion=${a.metadata.resourceVersion}", events: 2, only: [0.type, 0.object.metadata, 1.type, 1.object.metadata, 2.type, 2.object.metadata]}
- name: a watch sees a graceful and then a forced delete
  steps:
  - &on-node {POST: *pods, body: {metadata: {name: a}, spec: *bound}, only: *metadata, as: a}
  - *delete-pod
  - *force
  - {<<: *pod-events, events: 3}
- name: a Pod that finishes during its grace period is deleted again
  steps:
  - *on-node
  - *delete-pod
  - &finish {PATCH: "${core}/pods/a/status", type: merge, body: {status: {phase: Failed}}, only: *metadata}
  - *delete-pod
  - *get-pod
- name: a Pod with no grace in its spec goes at once
  steps:
  - {<<: *on-node, body: {metadata: {name: a}, spec: {<<: *bound, terminationGracePeriodSeconds: 0}}}
  - *delete-pod
  - *get-pod
- name: a dry-run delete of a Pod shows its grace period
  steps:
  - *on-node
  - {DELETE: "${core}/pods/a?dryRun=All", only: *metadata}
  - {DELETE: "${core}/pods/a?dryRun=All&gracePeriodSeconds=0", only: *metadata}
  - *get-pod
- name: a huge grace period is kept
  steps:
  - *on-node
  - {DELETE: "${core}/pods/a?gracePeriodSeconds=9223372036854775807", only: *metadata}
  - *get-pod
- name: a policy given during a grace period is ignored unless the period shortens
  steps:
  - *on-node
  - *delete-pod
  - {DELETE: "${core}/pods/a?propagationPolicy=Orphan", only: *metadata}
- name: deleting a collection of Pods is graceful
  steps:
  - *on-node
  - {DELETE: "${core}/pods?gracePeriodSeconds=100", only: [kind, items.0.metadata]}
  - *get-pod
- name: a collection delete honours limit and preconditions
  steps:
  - &a {POST: &maps "${core}/configmaps", body: {metadata: {name: a}}, as: a}
  - &b {POST: *maps, body: {metadata: {name: b}}}
  - {DELETE: *maps, body: {preconditions: {uid: other}}}
  - {DELETE: "${core}/configmaps?limit=1"}
  - &list {GET: *maps}
- name: deleting an empty collection answers with an empty list
  crds: [widget]
  steps:
  - {DELETE: *maps}
  - {DELETE: "${custom}/widgets"}
  - {DELETE: "${core}/services"}
  - {DELETE: "${core}-none/configmaps"}
  - {DELETE: "${core}/configmaps?propagationPolicy=x"}
- name: a delete checks preconditions on a marked object and in a dry run
  steps:
  - &held-a {POST: *maps, body: {metadata: *held}, as: a}
  - {DELETE: "${core}/configmaps/a?dryRun=All", body: {preconditions: {uid: other}}}
  - &delete {DELETE: &at-a "${core}/configmaps/a"}
  - {DELETE: *at-a, body: {preconditions: {uid: other}}}
  - {DELETE: *at-a, body: {preconditions: {uid: ""}}}
  - {DELETE: *at-a, body: {preconditions: {}}}
- name: a delete with a body ignores dryRun in its query
  steps:
  - *a
  - {DELETE: "${core}/configmaps/a?dryRun=All", body: {}}
  - *list
- name: a delete takes preconditions from its query
  steps:
  - *a
  - {DELETE: "${core}/configmaps/a?uid=other"}
  - {DELETE: "${core}/configmaps/a?resourceVersion=1", only: [reason]}
  - *list
- name: the option to ignore unreadable objects is ignored
  steps:
  - *a
  - {DELETE: *at-a, body: {ignoreStoreReadErrorWithClusterBreakingPotential: true, dryRun: [All], bogus: 1}}
- name: a marked object takes no new finalizer, but may reorder or repeat its own
  steps:
  - {POST: *maps, body: {metadata: {name: a, finalizers: [example.com/f, example.com/g]}}}
  - *delete
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: [example.com/f, example.com/i, example.com/h]}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: [example.com/g, example.com/f, example.com/g]}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {deletionTimestamp: null, deletionGracePeriodSeconds: null}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {deletionTimestamp: 2020-01-01T00:00:00Z}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {deletionGracePeriodSeconds: 5}}}
- name: an invalid write that removes the last finalizer deletes nothing
  steps:
  - *held-a
  - *delete
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: null}, data: {a/b: v}}}
  - *list
- name: a status write removes the last finalizer of a built-in kind but not of a custom one
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets", body: &w {apiVersion: "${group}/v1", kind: Widget, metadata: *held}}
  - {DELETE: "${custom}/widgets/a"}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: *release}
  - {GET: "${custom}/widgets/a"}
  - *held-pod
  - *force
  - {PATCH: "${core}/pods/a/status", type: merge, body: *release, only: *metadata}
  - *get-pod
- name: a Service held by a finalizer keeps its address, and frees it when it goes
  steps:
  - {POST: "${core}/services", body: {metadata: *held, spec: {ports: &ports [{port: 80}]}}, as: s}
  - {DELETE: "${core}/services/a"}
  - {PATCH: "${core}/services/a", type: merge, body: *release}
  - {POST: "${core}/services", body: {metadata: {name: b}, spec: {ports: *ports, clusterIP: "${s.spec.clusterIP}"}}, only: [kind]}
- name: each kind answers a delete in its own way
  steps:
  - {POST: "${core}/resourcequotas", body: &named {metadata: {name: a}}}
  - {DELETE: "${core}/resourcequotas/a"}
  - {POST: "${core}/endpoints", body: *named}
  - {DELETE: "${core}/endpoints/a"}
  - {POST: "${core}/limitranges", body: *named}
  - {DELETE: "${core}/limitranges/a"}
  - {POST: "${core}/podtemplates", body: {<<: *named, template: {spec: {containers: *c}}}}
  - {DELETE: "${core}/podtemplates/a"}
  - {POST: /api/v1/nodes, body: {metadata: {name: "${ns}"}}, only: [kind]}
  - {DELETE: "/api/v1/nodes/${ns}"}
  - {POST: /apis/storage.k8s.io/v1/storageclasses, body: {metadata: {name: "${ns}"}, provisioner: p}}
  - {DELETE: "/apis/storage.k8s.io/v1/storageclasses/${ns}"}
- name: a budget that allows no disruption refuses an eviction of a running Pod
  steps:
  - &labelled {<<: *on-node, body: {metadata: {name: a, labels: {l: v}}, spec: *bound}}
  - &run {PATCH: "${core}/pods/a/status", type: merge, body: {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}, only: [kind]}
  - &budget {POST: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets", body: {metadata: {name: a}, spec: &guard {minAvailable: 1, selector: {matchLabels: {l: v}}}}}
  - {PATCH: &budget-status "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a/status", type: merge, body: {status: {observedGeneration: 1, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}}}
  - &evict {POST: "${core}/pods/a/eviction", body: &eviction {apiVersion: policy/v1, kind: Eviction, metadata: {name: a}}}
  - {PATCH: *budget-status, type: merge, body: {status: {disruptionsAllowed: 1}}}
  - {POST: "${core}/pods/a/eviction?dryRun=All", body: *eviction}
  - *evict
  - {GET: *budget-status}
  - {GET: *pod, only: [metadata, status]}
  - *evict
- name: two budgets fail an eviction, except of a pending Pod
  steps:
  - *labelled
  - *budget
  - {<<: *budget, body: {metadata: {name: b}, spec: *guard}}
  - {<<: *evict, body: {<<: *eviction, deleteOptions: {dryRun: [All]}}}
  - *run
  - *evict
- name: an eviction checks its name, version, options and preconditions
  steps:
  - *on-node
  - {<<: *evict, body: {<<: *eviction, metadata: {name: b}}}
  - {<<: *evict, body: {<<: *eviction, metadata: {}}}
  - {<<: *evict, body: {<<: *eviction, deleteOptions: {preconditions: {uid: other}}}}
  - {<<: *evict, body: {<<: *eviction, deleteOptions: {propagationPolicy: x}}}
  - {GET: "${core}/pods/a/eviction"}
  - {<<: *evict, body: {<<: *eviction, apiVersion: policy/v1beta1}}
  - *get-pod
- name: a watch sees an eviction as a condition and then a mark
  managedFields: true
  steps:
  - *on-node
  - *evict
  - *pod-events
- name: a binding checks its name and uid, and refuses a marked Pod
  steps:
  - {<<: *unbound, body: {metadata: *held, spec: {containers: *c}}}
  - &bind {POST: "${core}/pods/a/binding", body: &binding {metadata: {name: a}, target: {name: n1}}}
  - {POST: *pods, body: {metadata: {<<: *held, name: b}, spec: {containers: *c}}, only: [kind]}
  - {POST: "${core}/pods/b/binding", body: *binding}
  - {POST: "${core}/pods/b/binding", body: {metadata: {name: b}, target: {}}}
  - {POST: "${core}/pods/b/binding", body: {metadata: {name: b, uid: other}, target: {name: n1}}, only: [reason, details]}
  - {POST: "${core}/pods/b/binding?dryRun=All", body: &bind-b {metadata: {name: b}, target: {name: n1}}}
  - {DELETE: "${core}/pods/b", only: [spec.nodeName]}
  - {POST: "${core}/bindings", body: *bind-b}
- name: a dry-run create generates names, addresses and defaults
  crds: [widget]
  steps:
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {generateName: a-}}}
  - {POST: "${custom}/widgets?dryRun=All", body: *w}
  - {POST: "${core}/services?dryRun=All", body: {<<: *named, spec: {type: NodePort, ports: *ports}}}
  - {POST: "${core}/pods?dryRun=All", body: {<<: *named, spec: *bound}}
  - {POST: "/api/v1/namespaces?dryRun=All", body: {metadata: {name: "${ns}-x"}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a?dryRun=All", body: *named}
  - {POST: "${core}/configmaps?dryRun=", body: *named}
  - {POST: "${core}/configmaps?dryRun=All&dryRun=All", body: *named}
- name: a dry-run create may carry a resourceVersion
  steps:
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a, resourceVersion: "5"}}}
- name: a dry-run update checks versions and existence
  steps:
  - *a
  - {PUT: "${core}/configmaps/a?dryRun=All", body: {<<: *named, data: {k: v}}}
  - {PUT: "${core}/configmaps/a?dryRun=All", body: {metadata: {name: a, resourceVersion: "1"}}}
  - {PUT: "${core}/configmaps/a?dryRun=All", body: {metadata: {name: a, uid: other}}}
  - {PUT: "${core}/configmaps/b?dryRun=All", body: {metadata: {name: b}}}
  - {DELETE: "${core}/configmaps/b?dryRun=All"}
- name: a dry-run token is issued
  steps:
  - {POST: "${core}/serviceaccounts", body: *named}
  - {POST: "${core}/serviceaccounts/a/token?dryRun=All", body: {spec: {audiences: [x]}}, only: [kind, metadata, spec]}
  - {POST: "${core}/serviceaccounts/a/token", body: {spec: {audiences: [x], boundObjectRef: {apiVersion: v1, kind: Pod, name: x}}}}
  - {POST: "${core}/serviceaccounts/a/token", body: {spec: {audiences: [x], boundObjectRef: {apiVersion: v1, kind: ConfigMap, name: x}}}}
  - {POST: "${core}/serviceaccounts/a/token", body: {metadata: {name: b}}}
