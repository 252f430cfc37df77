# More of lists, watches and the scale and status subresources.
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
- name: an object that loses and regains a label is DELETED and ADDED
  steps:
  - &a {POST: &maps "${core}/configmaps", body: {metadata: {name: a, labels: {l: v}}}, as: a}
  - {PATCH: &at-a "${core}/configmaps/a", type: merge, body: {metadata: {labels: {l: w}}, data: {k: v}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {labels: {l: v}}}}
  - {WATCH: "${core}/configmaps?labelSelector=l=v&resourceVersion=${a.metadata.resourceVersion}", events: 2}
- name: a write that drops the label and the last finalizer is DELETED for the selector
  steps:
  - {POST: *maps, body: {metadata: {name: a, labels: {l: v}, finalizers: [example.com/f]}}}
  - {DELETE: *at-a, as: a}
  - {PATCH: *at-a, type: merge, body: {metadata: {labels: null, finalizers: null}}}
  - {WATCH: "${core}/configmaps?labelSelector=l=v&resourceVersion=${a.metadata.resourceVersion}", events: 1}
- name: a watch refuses options that make no sense
  steps:
  - {WATCH: "${core}/configmaps?sendInitialEvents=true", events: 0}
  - {WATCH: "${core}/configmaps?resourceVersionMatch=NotOlderThan&resourceVersion=1", events: 0}
  - {WATCH: "${core}/configmaps?sendInitialEvents=true&resourceVersionMatch=Exact", events: 0}
  - {WATCH: "${core}/configmaps?labelSelector=a in", events: 0}
  - {WATCH: "${core}/configmaps?fieldSelector=data.k=v", events: 0}
  - {WATCH: "${core}/configmaps?resourceVersion=x", events: 0}
  - {WATCH: "${core}/configmaps?resourceVersion=-1", events: 0}
  - {WATCH: "${core}/nothings", events: 0}
  - {WATCH: "${core}/configmaps?continue=x", events: 0}
- name: sendInitialEvents false gives only later changes
  steps:
  - *a
  - &b {POST: *maps, body: {metadata: {name: b}}, as: b}
  - {WATCH: "${core}/configmaps?sendInitialEvents=false&resourceVersionMatch=NotOlderThan&resourceVersion=${a.metadata.resourceVersion}", events: 1}
- name: watch=false and watch=0 list
  steps:
  - {GET: "${core}/configmaps?watch=false"}
  - {GET: "${core}/configmaps?watch=0&allowWatchBookmarks=true"}
- name: a watch's first events honour its selectors
  steps:
  - *a
  - *b
  - {WATCH: "${core}/configmaps?labelSelector=!l", events: 1}
  - {WATCH: "/api/v1/configmaps?fieldSelector=metadata.namespace=${ns},metadata.name!=a", events: 1}
  - {WATCH: "/api/v1/watch/namespaces/${ns}/configmaps?labelSelector=l", events: 1}
  - {WATCH: "/api/v1/watch/namespaces/${ns}/configmaps/a?fieldSelector=metadata.name=b", events: 0}
- name: a watch of a custom kind sees status and scale writes
  crds: [widget]
  steps:
  - &widget-a {POST: &widgets "${custom}/widgets", body: &w {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}, spec: {size: 1}}, as: a}
  - {PATCH: &status "${custom}/widgets/a/status", type: merge, body: {status: {ready: 1, selector: l=v}}}
  - {PATCH: &widget-scale "${custom}/widgets/a/scale", type: merge, body: {spec: {replicas: 0}}}
  - {DELETE: "${custom}/widgets/a"}
  - {WATCH: "${custom}/widgets?resourceVersion=${a.metadata.resourceVersion}", events: 3}
  - {WATCH: "/apis/${group}/v1/watch/namespaces/${ns}/widgets?resourceVersion=${a.metadata.resourceVersion}", events: 1}
- name: the two forms of metadata do not stand in for each other
  steps:
  - *a
  - {GET: *at-a, headers: &partial-list {Accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}}
  - {GET: *maps, headers: &partial {Accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}}
  - {GET: *at-a, headers: {Accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1beta1"}}
  - {DELETE: *maps, headers: *partial-list}
- name: a Table is paged, may be empty, and answers writes
  steps:
  - {GET: *maps, headers: &table {Accept: "application/json;as=Table;g=meta.k8s.io;v=v1"}, only: &table-page [kind, metadata.continue, metadata.remainingItemCount, rows.0.cells.0, rows.1]}
  - {<<: *a, headers: *table, only: *table-page}
  - *b
  - {GET: "${core}/configmaps?limit=1", headers: *table, only: *table-page}
  - {DELETE: *at-a, headers: *table}
- name: a token goes with resourceVersion 0 but no other, and with no match
  steps:
  - *a
  - *b
  - &first-page {GET: "${core}/configmaps?limit=1", as: page}
  - {GET: "${core}/configmaps?continue=${page.metadata.continue}&resourceVersion=0"}
  - {GET: "${core}/configmaps?continue=${page.metadata.continue}&resourceVersion=1"}
  - {GET: "${core}/configmaps?continue=${page.metadata.continue}&resourceVersion=0&resourceVersionMatch=NotOlderThan"}
- name: a token may be used with another selector or collection
  steps:
  - *a
  - *b
  - &c {POST: *maps, body: {metadata: {name: c, labels: {l: v}}}}
  - {POST: "${core}/secrets", body: {metadata: {name: z}}}
  - *first-page
  - {GET: "${core}/configmaps?continue=${page.metadata.continue}&labelSelector=l"}
  - {GET: "${core}/secrets?continue=${page.metadata.continue}"}
  - {GET: "${core}-x/configmaps?continue=${page.metadata.continue}"}
- name: a selector fills a page from beyond the limit, and gives no count
  steps:
  - *a
  - *b
  - *c
  - {GET: "${core}/configmaps?limit=2&labelSelector=l"}
  - {GET: "${core}/configmaps?limit=1&fieldSelector=metadata.name!=a"}
  - {GET: "${core}/configmaps?limit=1&labelSelector=none"}
  - {GET: "${core}/configmaps?limit=1&labelSelector= "}
  - {GET: "${core}/configmaps?limit=1&fieldSelector=metadata.namespace=${ns}"}
- name: Exact is paged and selected, and NotOlderThan is paged
  steps:
  - *a
  - *b
  - *c
  - {GET: "${core}/configmaps?limit=1&resourceVersionMatch=Exact&resourceVersion=${b.metadata.resourceVersion}"}
  - {GET: "${core}/configmaps?labelSelector=l&resourceVersionMatch=Exact&resourceVersion=${b.metadata.resourceVersion}"}
  - {GET: "${core}/configmaps?limit=1&resourceVersionMatch=NotOlderThan&resourceVersion=${b.metadata.resourceVersion}", until: {body.metadata.remainingItemCount: 2}}
- name: Exact in the future is refused
  steps:
  - {GET: "${core}/configmaps?resourceVersionMatch=Exact&resourceVersion=999999999999", only: [reason, details.causes]}
- name: selectors take empty values and escapes
  steps:
  - *a
  - {POST: *maps, body: {metadata: {name: b, labels: {l: ""}}}}
  - {GET: "${core}/configmaps?labelSelector=l=", only: &names [items.0.metadata.name, items.1.metadata.name]}
  - {GET: "${core}/configmaps?labelSelector=l in ()", only: *names}
  - {GET: "${core}/configmaps?labelSelector=l in (v,)", only: *names}
  - {GET: "${core}/configmaps?labelSelector=l!=", only: *names}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name==a,", only: *names}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=", only: *names}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name = a"}
  - {GET: '${core}/configmaps?fieldSelector=metadata.name=a\,b'}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=a=b"}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=a/b"}
  - {GET: "${core}/configmaps?fieldSelector=metadata.namespace=other"}
- name: a cluster-scoped kind is selected by name, and some by an empty namespace
  steps:
  - {GET: "/api/v1/namespaces?fieldSelector=metadata.name=${ns},status.phase=Active"}
  - {GET: "/api/v1/persistentvolumes?fieldSelector=metadata.namespace=x"}
  - {GET: "/api/v1/nodes?fieldSelector=metadata.namespace=x"}
  - {GET: "/api/v1/namespaces?labelSelector=kubernetes.io/metadata.name=${ns}"}
- name: a get ignores list options, and takes resourceVersion 0
  steps:
  - *a
  - {GET: "${core}/configmaps/a?labelSelector=x=y&limit=1&resourceVersionMatch=Exact"}
  - {GET: "${core}/configmaps/a?resourceVersion=0", until: {code: 200}}
  - {GET: "${core}/configmaps/a?export=true"}
  - {GET: "${core}/configmaps/a/"}
  - {GET: "${core}/configmaps/"}
- name: a custom Scale is read, replaced and locked
  crds: [widget]
  steps:
  - *widget-a
  - {GET: *widget-scale, as: scale}
  - {PUT: *widget-scale, body: &three {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}, spec: {replicas: 3}}}
  - {PUT: *widget-scale, body: "${scale}"}
  - {PUT: *widget-scale, body: {<<: *three, spec: {replicas: -1}}}
  - {PUT: *widget-scale, body: {<<: *three, metadata: {name: a, uid: other}}}
  - {PUT: *widget-scale, body: {<<: *three, metadata: {name: b}}}
  - {PUT: *widget-scale, body: {<<: *three, spec: {}}}
  - {GET: "${custom}/widgets/a"}
- name: a custom Scale takes each patch type or says why not
  crds: [widget]
  steps:
  - *widget-a
  - {PATCH: *widget-scale, type: strategic, body: {spec: {replicas: 2}}}
  - {PATCH: *widget-scale, type: json, body: [{op: replace, path: /spec/replicas, value: 4}]}
  - {PATCH: "${custom}/widgets/a/scale?dryRun=All", type: merge, body: {spec: {replicas: 5}}}
  - {PATCH: *widget-scale, type: merge, body: {spec: {replicas: x}}, only: [reason]}
  - {PATCH: *widget-scale, type: merge, body: {spec: {bogus: 1}, status: {replicas: 9}}}
  - {PATCH: *status, type: strategic, body: {status: {}}}
  - {DELETE: *widget-scale}
  - {POST: *widget-scale, body: *three}
- name: a custom Scale needs no kind, and refuses another
  crds: [widget]
  steps:
  - *widget-a
  - {PUT: *widget-scale, body: {metadata: {name: a}, spec: {replicas: 2}}}
  - {PUT: *widget-scale, body: *w, only: [reason]}
- name: the fields behind a custom Scale must be counts and text
  crds: [widget]
  steps:
  - {POST: *widgets, body: {<<: *w, spec: {size: x}}}
  - {POST: *widgets, body: {<<: *w, spec: {size: -1}}}
  - {POST: *widgets, body: {<<: *w, spec: {size: 3000000000}}}
  - {POST: *widgets, body: {<<: *w, spec: 5}}
  - *widget-a
  - {PATCH: *status, type: merge, body: {status: {ready: -1, selector: {l: v}}}}
  - {PATCH: *status, type: merge, body: {status: text}}
  - {PATCH: *status, type: json, body: [{op: add, path: /status, value: null}]}
  - {GET: *widget-scale}
- name: a Scale of zero leaves out its replicas, and one that changes nothing keeps its version
  steps:
  - &deployment {POST: "${apps}/deployments", body: &workload {metadata: {name: a}, spec: {selector: {matchLabels: {l: v}}, template: &template {metadata: {labels: {l: v}}, spec: {containers: &containers [{name: c, image: i}]}}}}, only: [metadata]}
  - {PATCH: &scale "${apps}/deployments/a/scale", type: strategic, body: {spec: {replicas: 0}}}
  - {PUT: *scale, body: {metadata: {name: a}}}
  - {PATCH: *scale, type: json, body: [{op: replace, path: /spec/replicas, value: 2}]}
  - {PUT: "${apps}/deployments/a/scale?dryRun=All", body: *three}
  - {PATCH: *scale, type: merge, body: {spec: {replicas: 3000000000}}, only: [reason]}
  - {PUT: *scale, body: {<<: *three, metadata: {}}}
  - {PUT: *scale, body: {<<: *workload, apiVersion: apps/v1, kind: Deployment}, only: [reason]}
  - {PATCH: *scale, type: merge, body: {metadata: {uid: other}}}
- name: a Scale is also a Table and metadata
  steps:
  - *deployment
  - {GET: *scale, headers: *partial}
  - {GET: *scale, headers: *table, only: [kind, rows.0.cells.0, columnDefinitions.1.name, columnDefinitions.2.name]}
  - {GET: "${apps}/deployments/a/status", headers: *table, only: [kind, columnDefinitions.1.name]}
- name: StatefulSets and ReplicationControllers scale
  steps:
  - {<<: *deployment, POST: "${apps}/statefulsets"}
  - {PUT: "${apps}/statefulsets/a/scale", body: *three}
  - {POST: "${core}/replicationcontrollers", body: {metadata: {name: a}, spec: {template: *template}}, only: [metadata]}
  - {PUT: "${core}/replicationcontrollers/a/scale", body: *three}
  - {PUT: "${core}/replicationcontrollers/a/scale", body: {<<: *three, spec: {replicas: -1}}}
  - {GET: "${apps}/replicasets/a/scale"}
  - {PATCH: "${apps}/statefulsets/b/scale", type: merge, body: {}}
- name: a Deployment's status counts must agree
  steps:
  - *deployment
  - {PATCH: &counts "${apps}/deployments/a/status", type: merge, body: {status: {replicas: 1, readyReplicas: 2, availableReplicas: 3, updatedReplicas: 2}}}
  - {PATCH: *counts, type: merge, body: {status: {observedGeneration: -1}}}
  - {PATCH: *counts, type: strategic, body: {status: {conditions: [{type: A, status: "True"}]}}, only: [status]}
  - {PATCH: *counts, type: strategic, body: {status: {conditions: [{type: B, status: x}]}}, only: [status]}
  - {POST: *counts, body: {}}
  - {GET: "${apps}/deployments/a/status/x", only: [kind, reason]}
- name: a Pod gains ephemeral containers and new resources only through subresources
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}, only: [kind]}
  - {PATCH: "${core}/pods/a/ephemeralcontainers", type: strategic, body: {metadata: {labels: {l: v}}, spec: {ephemeralContainers: [{name: e, image: i}]}}, only: [metadata, spec.ephemeralContainers]}
  - {PATCH: "${core}/pods/a/ephemeralcontainers", type: merge, body: {spec: {ephemeralContainers: null}}}
  - {PATCH: "${core}/pods/a/resize", type: strategic, body: {spec: {containers: [{name: c, image: j, resources: {requests: {cpu: 2}}}]}}, only: [metadata, spec.containers]}
- name: a custom list is read at an exact version, and as metadata by pages
  crds: [widget]
  steps:
  - *widget-a
  - {POST: *widgets, body: {<<: *w, metadata: {name: b}}}
  - {GET: "${custom}/widgets?resourceVersionMatch=Exact&resourceVersion=${a.metadata.resourceVersion}"}
  - {GET: "${custom}/widgets?limit=1", headers: *partial-list}
  - {GET: "${custom}/widgets?fieldSelector=metadata.name=b"}
  - {GET: "${custom}/widgets/a/other"}
  - {DELETE: *status}
