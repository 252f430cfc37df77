# Corners of routing, options and deletion that every kind shares.
crds:
  widget:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}

cases:
- name: a verb that a path lacks is not allowed
  crds: [widget]
  steps:
  - &widget {POST: "${custom}/widgets", body: &w {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}}}
  - {POST: "${core}/configmaps/a", body: {metadata: {name: a}}}
  - {PUT: "${core}/configmaps", body: {metadata: {name: a}}}
  - {POST: "${custom}/widgets/a/status", body: *w}
  - {DELETE: "${custom}/widgets/a/status"}
  - {POST: "/apis/${group}/v1/widgets", body: *w}
  - {GET: "/apis/${group}/v1/widgets/a"}
  - {DELETE: "/apis/${group}/v1/widgets"}
  - {GET: "${custom}/widgets/a/other"}

- name: a custom object without replicas has no Scale until one is written
  crds: [widget]
  steps:
  - *widget
  - {GET: "${custom}/widgets/a/scale"}
  - {PATCH: "${custom}/widgets/a/scale", type: merge, body: {}}
  - {PATCH: "${custom}/widgets/a/scale", type: merge, body: {spec: {replicas: -1}}}
  - {PATCH: "${custom}/widgets/a/scale", type: strategic, body: {spec: {replicas: 2}}}
  - {PATCH: "${custom}/widgets/a/scale", type: merge, body: {spec: {replicas: 0}}}
  - {GET: "${custom}/widgets/a"}

- name: a terminating definition takes no new objects, and waits for its old ones
  crds: [widget]
  steps:
  - {<<: *widget, body: {<<: *w, metadata: &held {name: a, finalizers: [example.com/f]}}}
  - {DELETE: "${crds}/widgets.${group}", only: [kind]}
  - {GET: "${custom}/widgets/a", until: {body.metadata.deletionGracePeriodSeconds: 0}}
  - {POST: "${custom}/widgets?dryRun=All", body: {<<: *w, metadata: {name: b}}, until: {code: 403}}
  - {GET: "${crds}/widgets.${group}", only: [metadata.finalizers, status.conditions.2]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: &release {metadata: {finalizers: null}}}
  - {GET: "${crds}/widgets.${group}", until: {code: 404}}

- name: a terminating namespace says what holds it
  steps:
  - &create-held {POST: "${core}/configmaps", body: {metadata: *held}}
  - {DELETE: "${core}", only: [kind]}
  - {GET: "${core}", until: {body.status.conditions.4.status: "True"}}
  - {DELETE: "${core}", only: [kind, metadata]}
  - {PATCH: "${core}/configmaps/a", type: merge, body: *release}
  - {GET: "${core}", until: {code: 404}}

- name: a namespace words its own preconditions
  steps:
  - {DELETE: "${core}", body: {preconditions: {uid: other}}}
  - {DELETE: "${core}?dryRun=All", body: null, only: [kind]}
  - {DELETE: /api/v1/namespaces/default}

- name: orphanDependents false is answered with 202 while the object stays
  steps:
  - *create-held
  - {DELETE: "${core}/configmaps/a?orphanDependents=false"}
  - {DELETE: "${core}/configmaps/a?orphanDependents=true"}
  - {GET: "${core}/configmaps/a", until: {body.metadata.finalizers: [example.com/f]}, only: [metadata.finalizers]}

- name: a generated name needs a prefix that a suffix can complete
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {generateName: a-}}}
  - {POST: "${core}/configmaps", body: {metadata: {generateName: A-}}, only: [reason, details.causes.0.field]}
  - {POST: "${core}/configmaps", body: {metadata: {generateName: a.}}, only: [reason, details.causes.0.field]}
  - {POST: "${core}/configmaps", body: {metadata: {}}}
  - {POST: "${core}/configmaps", body: {metadata: {name: a, generation: -1}}}

- name: a create that names a resourceVersion or a system field
  steps:
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a, resourceVersion: "1"}}}
  - {POST: "${core}/configmaps", body: {metadata: {name: b, resourceVersion: "0", selfLink: /x, deletionGracePeriodSeconds: 3}}}
  - {POST: "${core}/configmaps", body: {metadata: {name: c, resourceVersion: x}}}
  - {PUT: "${core}/configmaps/b", body: {metadata: {name: b, resourceVersion: "0", selfLink: /x}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", body: {metadata: {name: a, resourceVersion: "1"}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/b", body: {metadata: {name: b, uid: other}}}

- name: a read refuses a resourceVersion or token that it cannot use
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a}}}
  - {POST: "${core}/configmaps", body: {metadata: {name: b}}}
  - {GET: "${core}/configmaps/a?resourceVersion=x"}
  - {WATCH: "${core}/configmaps?resourceVersion=x", events: 0}
  - {GET: "${core}/configmaps?continue=x", only: [reason]}
  - {GET: "${core}/configmaps?limit=1", as: page, only: [kind]}
  - {GET: "${core}/configmaps?continue=${page.metadata.continue}&resourceVersion=1"}
  - {WATCH: "${core}/configmaps?sendInitialEvents=true", events: 0}
  - {WATCH: "${core}/configmaps?resourceVersion=1&resourceVersionMatch=Exact", events: 0}

- name: a selector that does not parse says where
  steps:
  - {GET: "${core}/configmaps?labelSelector=a,"}
  - {GET: "${core}/configmaps?labelSelector=,a"}
  - {GET: "${core}/configmaps?labelSelector=a b"}
  - {GET: "${core}/configmaps?labelSelector=!a=b"}
  - {GET: "${core}/configmaps?labelSelector=a in (b"}
  - {GET: "${core}/configmaps?labelSelector=a in (b,,c)"}
  - {GET: "${core}/configmaps?labelSelector=a=-"}
  - {GET: "${core}/configmaps?labelSelector=-a"}
  - {GET: "${core}/configmaps?labelSelector=a=(b)"}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=a=b"}
  - {GET: "${core}/secrets?fieldSelector=data=a"}
  - {GET: "${core}/services?fieldSelector=spec.ports=a"}
  - {GET: "${apps}/replicasets?fieldSelector=spec.replicas=1"}
  - {GET: "${apps}/statefulsets?fieldSelector=spec.replicas=1"}
  - {GET: "/api/v1/nodes?fieldSelector=metadata.namespace=a"}
