# More of the garbage collector, and of what finishes a deletion: namespaces, claims and volumes.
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
- name: background deletion passes down a chain
  steps:
  - &a {POST: &maps "${core}/configmaps", body: {metadata: {name: a}}, as: a}
  - &b {POST: *maps, body: {metadata: {name: b, ownerReferences: [&of-a {apiVersion: v1, kind: ConfigMap, name: a, uid: "${a.metadata.uid}"}]}}, as: b}
  - &c {POST: *maps, body: {metadata: {name: c, ownerReferences: [&of-b {<<: *of-a, name: b, uid: "${b.metadata.uid}"}]}}, as: c}
  - &delete-a {DELETE: &at-a "${core}/configmaps/a"}
  - &empty {GET: *maps, until: {body.items.0: null}}
  - &history {WATCH: "${core}/configmaps?resourceVersion=${c.metadata.resourceVersion}", events: 3}
- name: foreground deletion does not wait for a held dependent that does not block
  steps:
  - *a
  - &held-b {POST: *maps, body: {metadata: {name: b, finalizers: &hold [example.com/f], ownerReferences: [*of-a]}}, as: b}
  - &foreground {DELETE: *at-a, body: {propagationPolicy: Foreground}}
  - &a-gone {GET: *at-a, until: {code: 404}}
  - &b-marked {GET: &at-b "${core}/configmaps/b", until: {body.metadata.deletionGracePeriodSeconds: 0}}
- name: foreground and orphan deletion of an owner without dependents finish by themselves
  steps:
  - *a
  - *foreground
  - *a-gone
  - &since-a {WATCH: "${core}/configmaps?resourceVersion=${a.metadata.resourceVersion}", events: 2}
  - *a
  - &orphan {DELETE: *at-a, body: {propagationPolicy: Orphan}}
  - *a-gone
  - *since-a
- name: a blocking chain is removed from its far end
  steps:
  - *a
  - &blocking-b {POST: *maps, body: {metadata: {name: b, ownerReferences: [&blocks-a {<<: *of-a, blockOwnerDeletion: true}]}}, as: b}
  - {POST: *maps, body: {metadata: {name: c, ownerReferences: [&blocks-b {<<: *of-b, blockOwnerDeletion: true}]}}, as: c}
  - *foreground
  - *empty
  - {<<: *history, events: 5}
- name: two objects that block each other are both deleted in the foreground
  steps:
  - *a
  - *blocking-b
  - {PATCH: *at-a, type: merge, body: {metadata: {ownerReferences: [*blocks-b]}}}
  - *foreground
  - *empty
- name: an object that owns itself is deleted in the background
  steps:
  - *a
  - {PATCH: *at-a, type: merge, body: {metadata: {ownerReferences: [*of-a]}}}
  - *b
  - *delete-a
  - *empty
- name: orphaning keeps a dependent's other owners, and its own dependents
  steps:
  - *a
  - *b
  - {POST: *maps, body: {metadata: {name: c, ownerReferences: [*of-a, *of-b]}}}
  - *orphan
  - *a-gone
  - {GET: "${core}/configmaps/c", only: &owners [metadata.ownerReferences]}
- name: foreground deletion only unlinks a blocking dependent that has another owner
  steps:
  - *a
  - {POST: *maps, body: {metadata: {name: b}}, as: b}
  - {POST: *maps, body: {metadata: {name: c, ownerReferences: [*blocks-a, *blocks-b]}}}
  - *foreground
  - *a-gone
  - &list {GET: *maps}
- name: the collector's unlinking is recorded in managedFields
  managedFields: true
  steps:
  - *a
  - *b
  - *orphan
  - *a-gone
  - {GET: *at-b}
- name: a dependent with an orphan finalizer passes nothing on
  steps:
  - *a
  - {POST: *maps, body: {metadata: {name: b, finalizers: [orphan], ownerReferences: [*of-a]}}, as: b}
  - *c
  - *delete-a
  - &b-gone {GET: *at-b, until: {code: 404}}
  - *list
- name: a second delete changes the policy of an owner that waits
  steps:
  - *a
  - &held-blocking-b {POST: *maps, body: {metadata: {name: b, finalizers: *hold, ownerReferences: [*blocks-a]}}, as: b}
  - *foreground
  - *b-marked
  - *delete-a
  - {DELETE: "${core}/configmaps/a?propagationPolicy=Background"}
  - *list
- name: a second delete may orphan what a foreground deletion waits for
  steps:
  - *a
  - *held-blocking-b
  - *foreground
  - *b-marked
  - *orphan
  - *a-gone
  - *list
- name: removing the reference releases an owner that waits
  steps:
  - *a
  - *held-blocking-b
  - *foreground
  - *b-marked
  - {PATCH: *at-b, type: merge, body: {metadata: {ownerReferences: null}}}
  - *a-gone
- name: orphaning happens at once although the owner's own finalizer holds it
  steps:
  - &held-a {POST: *maps, body: {metadata: {name: a, finalizers: *hold}}, as: a}
  - *b
  - {<<: *orphan, only: [kind]}
  - {GET: *at-a, until: {body.metadata.finalizers: *hold}, only: [metadata.finalizers]}
  - {GET: *at-b, only: *owners}
- name: orphanDependents true orphans, in the query too
  steps:
  - *a
  - *b
  - {DELETE: "${core}/configmaps/a?orphanDependents=true"}
  - *a-gone
  - *list
- name: a dry run of a cascading delete shows the finalizer and collects nothing
  steps:
  - *a
  - *b
  - {DELETE: "${core}/configmaps/a?dryRun=All&propagationPolicy=Foreground"}
  - {DELETE: "${core}/configmaps/a?dryRun=All&propagationPolicy=Orphan"}
  - *list
- name: deleting a collection applies the policy to each object
  steps:
  - *a
  - *b
  - {DELETE: "${core}/configmaps?fieldSelector=metadata.name=a&propagationPolicy=Orphan"}
  - *a-gone
  - *list
- name: a reference to an unknown kind or version keeps its object
  steps:
  - {POST: *maps, body: {metadata: {name: a, ownerReferences: [{apiVersion: "${group}/v1", kind: Nothing, name: x, uid: "x-${ns}"}]}}}
  - {POST: *maps, body: {metadata: {name: c, ownerReferences: [{apiVersion: apps/v1beta1, kind: Deployment, name: x, uid: "y-${ns}"}]}}}
  - &dangling-b {POST: *maps, body: {metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: Secret, name: x, uid: "z-${ns}"}]}}}
  - *b-gone
  - *list
- name: a reference whose kind is in lower case is followed
  steps:
  - {POST: *maps, body: {metadata: {name: a, ownerReferences: [{apiVersion: v1, kind: secret, name: x, uid: "x-${ns}"}]}}}
  - *a-gone
- name: a reference with a live uid and another name is dangling
  steps:
  - *a
  - {POST: *maps, body: {metadata: {name: b, ownerReferences: [{<<: *of-a, name: x}]}}}
  - *b-gone
- name: an Event takes no policy finalizer
  steps:
  - {POST: "${core}/events", body: {metadata: {name: a}, involvedObject: {namespace: "${ns}"}}}
  - {DELETE: "${core}/events/a?propagationPolicy=Foreground"}
- name: a ReplicationController orphans by default, and a CronJob does not
  steps:
  - POST: ${core}/replicationcontrollers
    body: {metadata: {name: a}, spec: {template: {metadata: {labels: {l: v}}, spec: &pod {containers: [{name: c, image: i}]}}}}
    only: &metadata [kind, metadata]
  - {DELETE: "${core}/replicationcontrollers/a", only: *metadata}
  - POST: /apis/batch/v1/namespaces/${ns}/cronjobs
    body: {metadata: {name: a}, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {<<: *pod, restartPolicy: Never}}}}}}
    only: *metadata
  - {DELETE: "/apis/batch/v1/namespaces/${ns}/cronjobs/a"}
- name: a Pod on no node that is deleted in the foreground is marked first
  steps:
  - &pod-a {POST: "${core}/pods", body: {metadata: {name: a}, spec: *pod}, only: *metadata, as: a}
  - {DELETE: "${core}/pods/a?propagationPolicy=Foreground", only: *metadata}
  - {GET: "${core}/pods/a", until: {code: 404}}
- name: a namespace may own an object in another
  steps:
  - {POST: /api/v1/namespaces, body: {metadata: {name: "${ns}-o"}}, as: o}
  - {POST: *maps, body: {metadata: {name: b, ownerReferences: [{apiVersion: v1, kind: Namespace, name: "${ns}-o", uid: "${o.metadata.uid}"}]}}}
  - {DELETE: "${core}-o"}
  - *b-gone
- name: a terminating namespace refuses creates by any verb, and takes updates
  steps:
  - *held-a
  - &delete-namespace {DELETE: "${core}"}
  - &a-marked {GET: *at-a, until: {body.metadata.deletionGracePeriodSeconds: 0}, only: [kind]}
  - {POST: *maps, body: {metadata: {name: b}}}
  - {POST: *maps, body: {metadata: {generateName: b-}}}
  - {PATCH: "${core}/configmaps/b?fieldManager=m", type: apply, body: {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", body: {metadata: {name: a}}}
  - {PATCH: *at-a, type: merge, body: {data: {k: v}}, only: [data]}
  - {POST: /api/v1/namespaces, body: {metadata: {name: "${ns}"}}}
  - {DELETE: "${core}", only: [kind, reason, message, status.phase]}
- name: a namespace's own finalizer holds it after its contents are gone
  managedFields: true
  steps:
  - {PATCH: "${core}", type: merge, body: {metadata: {finalizers: *hold}}}
  - *delete-namespace
  - {GET: "${core}", until: {body.spec.finalizers: null}}
  - *delete-namespace
  - {PATCH: "${core}", type: merge, body: &release {metadata: {finalizers: null}}}
  - {GET: "${core}"}
- name: a watch sees a namespace marked, reported on and deleted
  steps:
  - {GET: "${core}", as: n}
  - *delete-namespace
  - &namespace-gone {GET: "${core}", until: {code: 404}}
  - {WATCH: "/api/v1/namespaces?fieldSelector=metadata.name=${ns}&resourceVersion=${n.metadata.resourceVersion}", events: 3}
- name: a namespace deleted in the foreground or in a dry run
  steps:
  - {DELETE: "${core}?dryRun=All"}
  - {GET: "${core}"}
  - {DELETE: "${core}?propagationPolicy=Foreground"}
  - *namespace-gone
- name: the system's namespaces cannot be deleted
  steps:
  - {DELETE: "/api/v1/namespaces/default?dryRun=All"}
  - {DELETE: "/api/v1/namespaces/kube-system?dryRun=All"}
  - {DELETE: "/api/v1/namespaces/kube-public?dryRun=All"}
- name: a namespace's phase follows its deletion, and finalize checks names
  steps:
  - {PATCH: "${core}/status", type: merge, body: {status: {phase: Terminating}}}
  - {PUT: "${core}/finalize", body: {metadata: {name: "${ns}"}, spec: {finalizers: [bare]}}}
  - {GET: "${core}/finalize"}
  - {PUT: "${core}/finalize", body: {metadata: {name: "${ns}", labels: {l: v}}, spec: {finalizers: []}, status: {phase: Terminating}}}
  - {DELETE: "${core}", only: [kind, spec, status]}
- name: a namespace's deletion overrides an orphan finalizer
  steps:
  - {POST: *maps, body: {metadata: {name: a, finalizers: [orphan, example.com/f]}}}
  - *delete-namespace
  - *a-marked
  - {GET: *at-a, until: {body.metadata.finalizers: *hold}, only: [metadata.finalizers]}
- name: a claim that only a Pod on no node uses goes at once
  steps:
  - &claim {POST: "${core}/persistentvolumeclaims", body: {metadata: {name: a}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}, only: *metadata}
  - {<<: *pod-a, body: {metadata: {name: a}, spec: &user {<<: *pod, volumes: [{name: v, persistentVolumeClaim: {claimName: a}}]}}}
  - &delete-claim {DELETE: &at-claim "${core}/persistentvolumeclaims/a", only: *metadata}
  - &claim-gone {GET: *at-claim, until: {code: 404}}
- name: a finished Pod still holds its claim
  steps:
  - *claim
  - &user-on-node {<<: *pod-a, body: {metadata: {name: a}, spec: {<<: *user, nodeName: n1}}}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {status: {phase: Succeeded}}, only: [kind]}
  - *delete-claim
  - *dangling-b
  - *b-gone
  - {GET: *at-claim, only: *metadata}
- name: a Pod that only a finalizer keeps, with no grace left, still holds its claim
  steps:
  - *claim
  - {<<: *pod-a, body: {metadata: {name: a, finalizers: *hold}, spec: {<<: *user, nodeName: n1}}}
  - {DELETE: "${core}/pods/a?gracePeriodSeconds=0", only: *metadata}
  - *delete-claim
  - *dangling-b
  - *b-gone
  - {GET: *at-claim, only: [kind]}
- name: a claim's protection comes back when it is removed early
  steps:
  - *claim
  - {PATCH: *at-claim, type: merge, body: *release, only: *metadata}
  - {GET: *at-claim, until: {body.metadata.finalizers.0: kubernetes.io/pvc-protection}, only: *metadata}
- name: a bound volume stays until it is released
  steps:
  - &volume {POST: /api/v1/persistentvolumes, body: {metadata: {name: "${ns}"}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /x}}}, only: *metadata}
  - {PATCH: &volume-status "/api/v1/persistentvolumes/${ns}/status", type: merge, body: {status: {phase: Bound}}, only: [status]}
  - {DELETE: &at-volume "/api/v1/persistentvolumes/${ns}", only: *metadata}
  - {GET: *at-volume, only: *metadata}
  - {PATCH: *volume-status, type: merge, body: {status: {phase: Released}}, only: [status]}
  - {GET: *at-volume, until: {code: 404}}
- name: a volume's protection comes back when it is removed early
  steps:
  - *volume
  - {PATCH: *at-volume, type: merge, body: *release, only: *metadata}
  - {GET: *at-volume, until: {body.metadata.finalizers.0: kubernetes.io/pv-protection}, only: *metadata}
- name: a watch sees a definition marked, terminating and deleted
  crds: [widget]
  steps:
  - {GET: &definition "${crds}/widgets.${group}", as: d, only: [kind]}
  - {DELETE: "${crds}/widgets.${group}?dryRun=All", only: &state [metadata, status]}
  - {DELETE: *definition, only: *state}
  - {GET: *definition, until: {code: 404}}
  - {GET: "/apis/${group}", until: {code: 404}}
