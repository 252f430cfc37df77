# More that operators and test doubles have tripped over: metadata, patches, apply, definitions and discovery.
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
- name: a create needs a name, and a name wins over generateName
  crds: [widget]
  steps:
  - {POST: &maps "${core}/configmaps", body: {}}
  - {POST: &widgets "${custom}/widgets", body: &type {apiVersion: "${group}/v1", kind: Widget}}
  - {POST: *maps, body: {metadata: {name: a, generateName: b-}}}
  - {POST: *maps, body: {metadata: {name: b, generateName: B_}}}
  - {POST: *widgets, body: {<<: *type, metadata: {name: A_b}}}
  - {POST: *maps, body: {metadata: {name: ..}}}
  - {POST: *maps, body: {metadata: {generateName: a123456789a123456789a123456789a123456789a123456789a123456789a123456789}}}
- name: an update may change generateName but not the namespace or a selfLink
  steps:
  - &a {POST: *maps, body: {metadata: {name: a}, data: {k: v}}, as: a}
  - {PATCH: &at-a "${core}/configmaps/a", type: merge, body: {metadata: {generateName: x-, selfLink: /x}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {namespace: default}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {namespace: null}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {name: null}}}
  - {PATCH: *at-a, type: merge, body: {metadata: null}}
  - {PATCH: *at-a, type: merge, body: {metadata: {generation: -1, deletionGracePeriodSeconds: 3}}}
- name: resourceVersion 0 in a write counts as none
  crds: [widget]
  steps:
  - {POST: *maps, body: &zero {metadata: {name: a, resourceVersion: "0"}}}
  - {PUT: *at-a, body: {<<: *zero, data: {k: v}}}
  - {POST: *widgets, body: {<<: [*type, *zero]}}
  - {PUT: &widget-a "${custom}/widgets/a", body: {<<: [*type, *zero]}}
  - {POST: *maps, body: {metadata: {name: b, resourceVersion: x}}}
  - {POST: *maps, body: {metadata: {name: c, resourceVersion: 5}}}
  - {PUT: *at-a, body: {metadata: {name: a, resourceVersion: "999999999"}}}
- name: an update that creates a Lease may carry a resourceVersion but not a uid
  steps:
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", body: {metadata: {name: a, resourceVersion: "5"}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/b", body: {metadata: {name: b, uid: other}}}
  - {PUT: "${core}/configmaps/b", body: {metadata: {name: b, uid: other}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}-x/leases/b", body: {metadata: {name: b}}}
- name: a stale update conflicts before it is validated, and an invalid create before its name is looked up
  steps:
  - *a
  - {PUT: *at-a, body: {metadata: {name: a, resourceVersion: "1"}, data: {a/b: v}}}
  - {POST: *maps, body: {metadata: {name: a}, data: {a/b: v}}}
  - {POST: "${core}-x/configmaps", body: {metadata: {name: A}}}
  - {POST: "/api/v1/namespaces/Bad_Name/configmaps", body: {metadata: {name: a}}}
- name: a custom resource's owner references and labels are checked on create and update
  crds: [widget]
  steps:
  - {POST: *widgets, body: {<<: *type, metadata: {name: a, labels: {l: 1}}}}
  - {POST: *widgets, body: {<<: *type, metadata: {name: a, ownerReferences: [{apiVersion: a/b/c, kind: K, name: x, uid: u}]}}}
  - &create-widget {POST: *widgets, body: &w {<<: *type, metadata: {name: a}, spec: {size: 1}}, as: a}
  - {PATCH: *widget-a, type: merge, body: {metadata: {labels: {"a b": "c d"}, ownerReferences: [{}]}}}
  - {PATCH: *widget-a, type: merge, body: {metadata: {finalizers: [bare]}}}
  - {PATCH: *widget-a, type: merge, body: {metadata: {finalizers: [bare, other]}}}
  - {PATCH: *widget-a, type: merge, body: {metadata: {finalizers: x}}, only: [reason]}
- name: a ConfigMap's finalizer without a domain is judged on update too
  steps:
  - *a
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: [bare]}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: [""]}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {finalizers: [kubernetes]}}}
- name: an immutable ConfigMap takes metadata and can be deleted
  steps:
  - {POST: *maps, body: {metadata: {name: a}, immutable: true, data: {k: v}}}
  - {PATCH: *at-a, type: merge, body: {immutable: false, data: {k: w}, binaryData: {b: YQ==}}}
  - {PATCH: *at-a, type: merge, body: {metadata: {labels: {l: v}}}}
  - {DELETE: *at-a}
- name: a JSON patch with a malformed operation is refused
  steps:
  - *a
  - {PATCH: *at-a, type: json, body: []}
  - {PATCH: *at-a, type: json, body: {op: add}}
  - {PATCH: *at-a, type: json, body: [{op: frob, path: /data}]}
  - {PATCH: *at-a, type: json, body: [{op: add, path: /data/x}]}
  - {PATCH: *at-a, type: json, body: [{op: add, value: 1}]}
  - {PATCH: *at-a, type: json, body: [{op: add, path: data/y, value: v}], only: [reason, data]}
  - {PATCH: *at-a, type: json, body: [{op: remove, path: /data/none}]}
  - {PATCH: *at-a, type: json, body: [{op: copy, path: /data/z}]}
  - {PATCH: *at-a, type: json, body: [{op: move, from: /data, path: /data/k}]}
  - {PATCH: *at-a, type: json, body: [{op: remove, path: ""}]}
  - {PATCH: *at-a, type: json, body: [null]}
  - {PATCH: *at-a, type: json, body: [{op: add, path: /metadata/labels, value: {}}, {op: add, path: /metadata/labels/a.b~1c, value: v}]}
- name: an empty or null patch body
  steps:
  - *a
  - {PATCH: *at-a, type: merge, raw: ""}
  - {PATCH: *at-a, type: strategic, raw: "null"}
  - {PATCH: *at-a, type: json, raw: "null"}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, raw: ""}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: {data: {k: v}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Secret}}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: {apiVersion: v2, kind: ConfigMap}}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: []}
- name: an apply ignores the timestamps that typed clients send
  managedFields: true
  steps:
  - PATCH: &apply-deployment ${apps}/deployments/a?fieldManager=m
    type: apply
    body: &deployment
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a, creationTimestamp: null}
      spec: {strategy: {}, selector: {matchLabels: {l: v}}, template: {metadata: {creationTimestamp: null, labels: {l: v}}, spec: {containers: [{name: c, image: i, resources: {}}]}}}
      status: {}
  - {PATCH: *apply-deployment, type: apply, body: *deployment, only: [metadata]}
- name: an apply with a repeated list key is refused, though an update may store one
  managedFields: true
  steps:
  - {PATCH: "${core}/pods/a?fieldManager=m", type: apply, body: &repeats {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i, env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}}
  - {POST: "${core}/pods", body: *repeats, only: [metadata]}
  - {PATCH: "${core}/pods/a?fieldManager=m", type: apply, body: {<<: *repeats, metadata: {name: a, labels: {l: v}}, spec: {}}, only: [metadata]}
  - {PATCH: "${core}/pods/a?fieldManager=m", type: apply, body: {<<: *repeats, spec: {containers: [{image: i}]}}}
- name: the manager's name comes from the User-Agent up to its first slash
  managedFields: true
  steps:
  - {<<: *a, headers: {User-Agent: "my operator/v1 (linux)"}}
  - {PATCH: *at-a, type: merge, body: {data: {j: v}}, headers: {User-Agent: ""}}
  - {PATCH: "${core}/configmaps/a?fieldManager=", type: merge, body: {data: {i: v}}}
- name: an apply may not carry a deletionTimestamp or another namespace
  steps:
  - {PATCH: &apply-a "${core}/configmaps/a?fieldManager=m", type: apply, body: {<<: &map {apiVersion: v1, kind: ConfigMap}, metadata: {name: a, namespace: default}}}
  - &marked {PATCH: *apply-a, type: apply, body: {<<: *map, metadata: {name: a, deletionTimestamp: 2020-01-01T00:00:00Z}}}
  - *marked
  - {PATCH: "${core}/configmaps/b?fieldManager=m", type: apply, body: {<<: *map, metadata: {generateName: b}}}
  - {PATCH: "${core}-x/configmaps/a?fieldManager=m", type: apply, body: {<<: *map, metadata: {name: a}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=m&force=maybe", type: apply, body: *map}
- name: a strategic patch of status conditions deletes and orders them
  steps:
  - &pod {POST: "${core}/pods", body: {metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}, only: [kind]}
  - {PATCH: &pod-status "${core}/pods/a/status", type: strategic, body: {status: {conditions: [{type: A, status: "True"}, {type: B, status: "True"}], podIPs: [{ip: 192.0.2.1}]}}, only: [status]}
  - {PATCH: *pod-status, type: strategic, body: {status: {$setElementOrder/conditions: [{type: C}, {type: B}], conditions: [{type: C, status: "False"}, {type: A, $patch: delete}]}}, only: [status]}
  - {PATCH: *pod-status, type: strategic, body: {status: {$setElementOrder/conditions: [{type: B}], conditions: [{type: C, status: "True"}]}}, only: [reason, code]}
  - {PATCH: *pod-status, type: strategic, body: {status: {conditions: x}}, only: [reason, code]}
  - {PATCH: *pod-status, type: strategic, body: {$patch: delete}, only: [reason, code]}
  - {PATCH: *pod-status, type: merge, body: {status: null}, only: [status]}
- name: a Pod's node is set only by a binding, and its status is dropped on create
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: {containers: [{name: c, image: i}]}, status: {phase: Running}}, only: [status]}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {nodeName: n1}}, only: [reason, details.causes.0.field]}
  - {PATCH: *pod-status, type: merge, body: {status: {qosClass: Guaranteed, podIP: x}}}
  - {PATCH: *pod-status, type: merge, body: {status: {containerStatuses: [{name: c, ready: true, state: {running: {}}}], startTime: "2020-01-01T01:00:00.5+01:00"}}, only: [status]}
- name: a Secret's type is immutable, and selects it
  steps:
  - {POST: "${core}/secrets", body: {metadata: {name: a}, data: {k: YQ==}, stringData: {k: b}}}
  - {PATCH: "${core}/secrets/a", type: merge, body: {type: other}}
  - {GET: "${core}/secrets?fieldSelector=type=Opaque"}
  - {POST: "${core}/secrets", body: {metadata: {name: b}, data: {k: "not base64"}}}
- name: Events are selected by the object that they are about
  steps:
  - {POST: "${core}/events", body: {metadata: {name: a}, involvedObject: {kind: Pod, namespace: "${ns}", name: p}, reason: R, type: Warning, count: 1}}
  - {PATCH: "${core}/events/a", type: strategic, body: {count: 2, message: m}}
  - {GET: "${core}/events?fieldSelector=involvedObject.name=p,involvedObject.kind=Pod,type=Warning"}
  - {GET: "/apis/events.k8s.io/v1/namespaces/${ns}/events?fieldSelector=regarding.name=p"}
  - {WATCH: "/apis/events.k8s.io/v1/namespaces/${ns}/events", events: 1}
  - {DELETE: "/apis/events.k8s.io/v1/namespaces/${ns}/events"}
- name: paths that name nothing
  crds: [widget]
  steps:
  - {GET: "/apis/${group}/v2"}
  - {GET: "/apis/${group}/v1/gadgets"}
  - {GET: "/apis/${group}/v2/widgets"}
  - {GET: "/apis/no-${group}"}
  - {GET: "/apis/no-${group}/v1/things"}
  - {GET: "/apis/${group}/v1/widgets/a"}
  - {GET: "/apis/${group}/v1/namespaces/${ns}/widget"}
  - {GET: "/apis/extensions/v1beta1/ingresses"}
  - {GET: "/apis/batch/v1beta1"}
  - {GET: "/api/v2"}
  - {GET: "/nothing"}
  - {POST: "/apis/apps/v1", body: {}}
  - {GET: "/api/v1/namespaces//configmaps/a"}
- name: discovery paths take a trailing slash
  crds: [widget]
  steps:
  - {GET: "/apis/apps/"}
  - {GET: "/version/", only: [major]}
  - {GET: "/apis/policy/v1", only: [resources.0.name, resources.0.storageVersionHash, resources.1]}
  - {GET: "/apis/apiextensions.k8s.io/v1"}
  - {GET: "/livez/ping"}
  - {GET: "/readyz?exclude=etcd"}
- name: a definition is created once, listed by label and patched strategically
  crds: [widget]
  steps:
  - {GET: &definition "${crds}/widgets.${group}", as: d, only: [kind]}
  - {POST: "${crds}", body: {metadata: {name: "widgets.${group}"}, spec: "${d.spec}"}}
  - {PATCH: *definition, type: strategic, body: {metadata: {labels: {l: "${ns}"}}}, only: [metadata.generation]}
  - {GET: "${crds}?labelSelector=l=${ns}", only: [kind, items.0.kind, items.0.status, items.1]}
  - {PATCH: *definition, type: merge, body: {status: {storedVersions: [v9]}}, only: [status]}
  - {PATCH: "${crds}/widgets.${group}/status", type: merge, body: {status: {storedVersions: []}}}
  - {DELETE: "${crds}?labelSelector=l=${ns}", only: [kind, items.0.metadata.finalizers]}
  - {GET: *definition, until: {code: 404}}
- name: a version that stops being served answers 404, and its objects return with it
  crds: [widget]
  steps:
  - *create-widget
  - {PATCH: *definition, type: json, body: [{op: replace, path: /spec/versions/0/served, value: false}], only: [kind]}
  - {GET: *widget-a, until: {code: 404}}
  - {GET: "/apis/${group}/v1", until: {code: 404}}
  - {PATCH: *definition, type: json, body: [{op: replace, path: /spec/versions/0/served, value: true}], only: [kind]}
  - {GET: *widget-a, until: {code: 200}}
- name: an update creates a missing Service, whose address and conditions are then checked
  steps:
  - {PUT: "${core}/services/a", body: {metadata: {name: a}, spec: {ports: [{port: 80}]}}}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {clusterIP: 192.0.2.1}}}
  - {PATCH: "${core}/services/a/status", type: merge, body: {status: {conditions: [{type: A}]}}}
  - {DELETE: "${core}/services"}
- name: a review is answered and not stored
  steps:
  - {POST: /apis/authorization.k8s.io/v1/selfsubjectaccessreviews, body: {spec: {resourceAttributes: {verb: get, resource: pods}}}}
  - {GET: /apis/authorization.k8s.io/v1/selfsubjectaccessreviews}
  - {POST: /apis/authentication.k8s.io/v1/tokenreviews, body: {spec: {}}}
- name: a quota's status is its own, and a quota without one holds nothing back
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: a}, spec: {hard: {configmaps: "0"}}, status: {used: {configmaps: "0"}}}}
  - *a
