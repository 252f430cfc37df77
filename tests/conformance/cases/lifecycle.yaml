# Objects on their way out, watches of them, and the subresources and forms around both.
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
- name: an update that creates keeps its deletionTimestamp, but no selfLink
  steps:
  - {PUT: &lease "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", body: {metadata: &claimed {name: a, deletionTimestamp: 2020-01-01T00:00:00Z, deletionGracePeriodSeconds: 5, selfLink: /x, creationTimestamp: 2020-01-01T00:00:00Z}}}
  - {GET: *lease}
- name: an apply that creates keeps its deletionTimestamp
  crds: [widget]
  steps:
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: ConfigMap, metadata: *claimed}}
  - {GET: &at-a "${core}/configmaps/a"}
  - {PATCH: "${custom}/widgets/a?fieldManager=m", type: apply, body: &w {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a, deletionTimestamp: 2020-01-01T00:00:00Z}}}
  - {GET: &widget-a "${custom}/widgets/a"}
  - {PATCH: *widget-a, type: merge, body: {spec: {size: 1}}}
  - {GET: *widget-a}
- name: a patch of a Scale with another uid conflicts
  crds: [widget]
  steps:
  - {POST: "${apps}/statefulsets", body: &workload {metadata: {name: a}, spec: {selector: {matchLabels: {l: v}}, template: &template {metadata: {labels: {l: v}}, spec: &pod {containers: [{name: c, image: i}]}}}}, only: [kind]}
  - {PATCH: "${apps}/statefulsets/a/scale", type: merge, body: &other {metadata: {uid: other}}}
  - &create-widget {POST: "${custom}/widgets", body: {<<: *w, metadata: {name: a}, spec: {size: 1}}, as: a}
  - {PATCH: "${custom}/widgets/a/scale", type: merge, body: *other}
- name: a namespace that waits for a Pod reports nothing left, and keeps the rest
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: {<<: *pod, nodeName: n1, terminationGracePeriodSeconds: 3600}}, only: [kind]}
  - &a {POST: "${core}/configmaps", body: {metadata: {name: a}}, as: a}
  - {DELETE: "${core}"}
  - &reported {GET: "${core}", until: {body.status.conditions.3.type: NamespaceContentRemaining}, only: [status]}
  - {GET: *at-a}
- name: a namespace that waits for a Pod's finalizer reports nothing left
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a, finalizers: [example.com/f]}, spec: *pod}, only: [kind]}
  - {DELETE: "${core}"}
  - *reported
- name: a namespace counts held objects of named groups and Events
  steps:
  - {POST: "${core}/events", body: {metadata: &held {name: a, finalizers: [example.com/f]}, involvedObject: {namespace: "${ns}"}}, only: [kind]}
  - {POST: "${apps}/deployments", body: {<<: *workload, metadata: *held}, only: [kind]}
  - {POST: "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers", body: {metadata: *held, spec: {maxReplicas: 1, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}, only: [kind]}
  - {DELETE: "${core}"}
  - *reported
- name: a reference whose kind is in upper case is not followed
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a, ownerReferences: [{apiVersion: v1, kind: SECRET, name: x, uid: "x-${ns}"}]}}}
  - {POST: "${core}/configmaps", body: {metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: Secret, name: x, uid: "y-${ns}"}]}}}
  - {GET: "${core}/configmaps/b", until: {code: 404}}
  - {GET: *at-a}
- name: a Pod leaves a watch of its phase as DELETED
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: *pod}, as: a, only: [kind]}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {status: {phase: Running}}, only: [metadata]}
  - {WATCH: "${core}/pods?fieldSelector=status.phase=Pending&resourceVersion=${a.metadata.resourceVersion}", events: 1, only: [0.type, 0.object.metadata, 0.object.status]}
- name: a watch sees the objects of a deleted namespace as DELETED
  steps:
  - *a
  - {DELETE: "${core}"}
  - {WATCH: "${core}/configmaps?resourceVersion=${a.metadata.resourceVersion}", events: 1}
- name: a watch of an unknown namespace is accepted, and a watch of a subresource is a get
  steps:
  - {WATCH: "${core}-x/configmaps", events: 0}
  - {WATCH: "/api/v1/watch/namespaces/${ns}", events: 1}
  - {GET: "${core}/status?watch=true"}
- name: a watch from the present is a streaming list, and so takes no continue token
  steps:
  - *a
  - {WATCH: "${core}/configmaps?sendInitialEvents=true&resourceVersionMatch=NotOlderThan&resourceVersion=0", events: 1}
  - {WATCH: "${core}/configmaps?resourceVersion=0&continue=x", events: 0}
  - {WATCH: "${core}/configmaps?resourceVersion=${a.metadata.resourceVersion}&continue=x", events: 0}
- name: a definition with a held object takes updates, and refuses an apply that creates
  crds: [widget]
  steps:
  - {<<: *create-widget, body: {<<: *w, metadata: *held, spec: {size: 1}}}
  - {DELETE: "${crds}/widgets.${group}", only: [kind]}
  - {GET: *widget-a, until: {body.metadata.deletionGracePeriodSeconds: 0}}
  - {PATCH: "${custom}/widgets/b?fieldManager=m", type: apply, body: {<<: *w, metadata: {name: b}}}
  - {PATCH: "${custom}/widgets/a/scale", type: merge, body: {spec: {replicas: 2}}}
  - {DELETE: "${crds}/widgets.${group}", only: [kind, metadata.finalizers, metadata.generation, metadata.deletionGracePeriodSeconds]}
- name: a StatefulSet's service name and claim templates are immutable
  wording: ["1.34", "1.37"]
  steps:
  - {POST: "${apps}/statefulsets", body: *workload, only: [kind]}
  - {PATCH: "${apps}/statefulsets/a", type: merge, body: {spec: {serviceName: s}}}
  - {PATCH: "${apps}/statefulsets/a", type: merge, body: {spec: {volumeClaimTemplates: [{metadata: {name: v}}]}}}
  - {PATCH: "${apps}/statefulsets/a", type: merge, body: {spec: {updateStrategy: {type: OnDelete}}}}
  - {PATCH: "${apps}/statefulsets/a", type: merge, body: {spec: {minReadySeconds: 3, ordinals: {start: 1}, revisionHistoryLimit: 1}}, only: [reason, spec.revisionHistoryLimit]}
- name: a CronJob needs a schedule, a known zone and a short name
  steps:
  - {POST: &cronjobs "/apis/batch/v1/namespaces/${ns}/cronjobs", body: {metadata: {name: a}, spec: &cron {schedule: "61 * * * *", jobTemplate: {spec: {template: {spec: {<<: *pod, restartPolicy: Never}}}}}}}
  - {POST: *cronjobs, body: {metadata: {name: a}, spec: {<<: *cron, schedule: "TZ=UTC 1 * * * *"}}}
  - {POST: *cronjobs, body: {metadata: {name: a}, spec: {<<: *cron, schedule: "* * * * * *", timeZone: Mars/Base, concurrencyPolicy: x}}}
  - {POST: *cronjobs, body: {metadata: {name: a123456789a123456789a123456789a123456789a123456789a12}, spec: {<<: *cron, schedule: "@every 1h", timeZone: Europe/Paris}}}
- name: an events.k8s.io Event needs its reporter and time, and is then immutable
  steps:
  - {POST: &events "/apis/events.k8s.io/v1/namespaces/${ns}/events", body: {metadata: {name: a}}}
  - {POST: *events, body: {metadata: {name: a}, eventTime: "2020-01-01T00:00:00.000000Z", type: Normal, reason: R, action: A, reportingController: a.b/c, reportingInstance: i, regarding: {namespace: "${ns}"}}}
  - {PATCH: "/apis/events.k8s.io/v1/namespaces/${ns}/events/a", type: merge, body: {note: n, reason: S}}
  - {PATCH: "/apis/events.k8s.io/v1/namespaces/${ns}/events/a", type: merge, body: {series: {count: 1}}}
- name: a binding's subjects and a role's rules are checked for their scope
  steps:
  - {POST: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings, body: {metadata: {name: "${ns}"}, roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: a}, {kind: Robot, name: b}, {kind: User, apiGroup: x}]}}
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles", body: {metadata: {name: a}, rules: [{verbs: [get], nonResourceURLs: [/x], resources: [pods]}]}}
- name: an apply by kubectl moves a client-side apply's fields, and a conflict names each manager
  managedFields: true
  steps:
  - {POST: "${core}/configmaps?fieldManager=kubectl-client-side-apply", body: {metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"k":"v"}}'}}, data: {k: v, j: v}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=two", type: merge, body: {data: {i: v}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=kubectl", type: apply, body: {apiVersion: v1, kind: ConfigMap, data: {k: w, j: w, i: w}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=three", type: apply, body: {apiVersion: v1, kind: ConfigMap, data: {k: w, j: w, i: w}}}
- name: a finalizer's owner and the policy finalizer in managedFields
  managedFields: true
  steps:
  - {POST: "${core}/configmaps", body: {metadata: *held}}
  - {DELETE: "${core}/configmaps/a?propagationPolicy=Foreground", only: [metadata.managedFields]}
  - {GET: *at-a, until: {body.metadata.finalizers.1: null}}
  - {PATCH: "${core}/configmaps/a?fieldManager=two", type: merge, body: {metadata: {finalizers: null}}}
- name: a subresource takes fieldValidation and a dry run
  crds: [widget]
  steps:
  - *create-widget
  - {PUT: "${custom}/widgets/a/scale?fieldValidation=Strict", body: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}, spec: {replicas: 1, bogus: 1}}, only: [reason]}
  - {PATCH: "${custom}/widgets/a/status?dryRun=All", type: merge, body: {status: {ready: 1}}}
  - {PUT: "${custom}/widgets/a/status", body: {<<: *w, metadata: {name: a, uid: other, resourceVersion: "${a.metadata.resourceVersion}"}}}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: *other}
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: *pod}, only: [kind]}
  - {PATCH: "${core}/pods/a/status", type: merge, body: *other}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {metadata: {deletionTimestamp: 2020-01-01T00:00:00Z}}, only: [reason, metadata]}
  - {POST: "${core}/pods/a/eviction?dryRun=All", body: {metadata: {name: a}, deleteOptions: {dryRun: [Other]}}}
- name: Table and metadata forms are also served in v1beta1
  steps:
  - *a
  - {GET: "${core}/configmaps", headers: {Accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1beta1"}}
  - {GET: "${core}/configmaps", headers: {Accept: "application/json;as=Table;g=meta.k8s.io;v=v1beta1"}, only: [apiVersion, kind, rows.0.object]}
