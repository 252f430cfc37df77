# Disagreements that tests/differential found, shrunk and since fixed.
crds:
  twin:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "twins.${group}"}
    spec:
      group: ${group}
      names: {kind: Twin, plural: twins}
      scope: Namespaced
      versions:
      - &twin {name: v1, served: true, storage: true, subresources: {status: {}},
               schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
      - {<<: *twin, name: v2, storage: false}
  widget: &widget
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
      - &v1
        name: v1
        served: true
        storage: true
        subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  replicas: {type: integer}
                  color: &string {type: string}
                  tags: {type: array, items: *string, x-kubernetes-list-type: set}
                  source: {type: object, properties: {url: *string}}
                  embedded: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-embedded-resource: true}
              status: {type: object, properties: {phase: *string, replicas: {type: integer}}}
      - {<<: *v1, name: v2, storage: false}

cases:
# Apply

- name: a null in an applied custom object reaches validation
  crds: [widget]
  steps:
  - PATCH: &one ${custom}/widgets/a?fieldManager=one
    type: apply
    body: {<<: &w {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}}, spec: {color: null}}
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {embedded: {apiVersion: null, kind: Thing}}}}

- name: applied empty labels are stored unseen, so the next write to a custom object is never a no-op
  crds: [widget]
  managedFields: true
  steps:
  - {PATCH: *one, type: apply, body: {<<: *w, metadata: {name: a, labels: {}}}}
  - &touch {PATCH: &a "${custom}/widgets/a", type: merge, body: {}}
  - *touch

- name: a delete tidies applied empty labels as any write does
  crds: [widget]
  steps:
  - {PATCH: *one, type: apply, body: {<<: *w, metadata: {name: a, labels: {}, finalizers: [example.com/a]}}}
  - {DELETE: *a}
  - *touch

- name: an embedded resource's metadata takes no unknown field in an apply, though the resource does
  crds: [widget]
  steps:
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {embedded: {apiVersion: v1, kind: Thing, metadata: {bogus: p}}}}}
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {embedded: {apiVersion: v1, kind: Thing, bogus: p}}}}

- name: a struct that pruning empties is null across versions too
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets?fieldManager=two", body: {<<: *w, spec: {source: {url: q}}}}
  - PATCH: &one-v2 /apis/${group}/v2/namespaces/${ns}/widgets/a?fieldManager=one&force=true
    type: apply
    body: {<<: *w, apiVersion: "${group}/v2", spec: {source: {url: p}}}
  - {PATCH: *one, type: apply, body: *w}

- name: converting for storage tidies applied empty labels
  crds: [widget]
  steps:
  - PATCH: *one-v2
    type: apply
    body:
      <<: *w
      apiVersion: ${group}/v2
      metadata: {name: a, labels: {}}
      spec: {embedded: {apiVersion: v1, kind: Thing, metadata: {labels: {}}}}
  - *touch

- name: a repeated set item loses all managedFields if a manager is of another version
  crds: [widget]
  managedFields: true
  steps:
  - {PATCH: *one-v2, type: apply, body: {<<: *w, apiVersion: "${group}/v2", spec: {tags: [q]}}}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: {spec: {tags: [q, q]}}}

- name: an apply to the scale of a custom object fails unless it shares an owned count
  crds: [widget]
  managedFields: true
  steps:
  - {POST: "${custom}/widgets", body: *w}
  - &scale-one
    PATCH: &scale ${custom}/widgets/a/scale?fieldManager=two&force=true
    type: apply
    body: {<<: &s {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: a}}, spec: {replicas: 1}}
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {replicas: 1}}}
  - {PATCH: *scale, type: apply, body: {<<: *s, spec: {replicas: 2}}}
  - *scale-one
  - {GET: *a}

# Other patches

- name: a patch may not take away a custom object's apiVersion, or change it
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets", body: *w}
  - {PATCH: *a, type: json, body: [{op: remove, path: /apiVersion}]}
  - {PATCH: *a, type: merge, body: {apiVersion: other}}
  - {PATCH: *a, type: merge, body: {apiVersion: {}}, only: [reason, details.causes.0.field]}

- name: a built-in object that a patch leaves without apiVersion has no known field
  steps:
  - &map {POST: "${core}/configmaps", body: {metadata: {name: a}, data: {a: "1"}}}
  - {PATCH: &c "${core}/configmaps/a", type: json, body: [{op: remove, path: /apiVersion}]}
  - {PATCH: *c, type: json, body: [{op: remove, path: /kind}]}

- name: an unknown member of a JSON patch operation is warned about
  steps:
  - *map
  - {PATCH: *c, type: json, body: [{op: remove, path: /data, bogus: p}]}

- name: a strict refusal of a strategic patch quotes the patch
  steps:
  - *map
  - {PATCH: "${core}/configmaps/a?fieldValidation=Strict", type: strategic, body: {bogus: [1]}}

- name: a patch's repeated owners are dropped only after ownership is recorded
  managedFields: true
  steps:
  - POST: ${core}/configmaps?fieldManager=one
    body: {metadata: {name: a, ownerReferences: [{apiVersion: "${group}/v1", kind: Owner, name: o, uid: owner-1}]}}
  - {PATCH: *c, type: json, body: [{op: copy, from: /metadata/ownerReferences/0, path: /metadata/ownerReferences/0}]}

# Kinds

- name: rules that are sent empty are owned, though they are stored as null
  managedFields: true
  steps:
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles", body: {metadata: {name: a}, rules: []}}

- name: a Deployment's template is warned about again when its annotations change
  steps:
  - POST: ${apps}/deployments
    body:
      metadata: {name: a}
      spec:
        selector: {matchLabels: {l: v}}
        template: {metadata: {labels: {l: v}}, spec: {containers: [{name: a, image: a, env: [{name: A}, {name: A}]}]}}
    only: &generation [metadata.generation]
  - {PATCH: "${apps}/deployments/a", type: merge, body: {metadata: {annotations: {a: p}}}, only: *generation}
  - {PATCH: "${apps}/deployments/a", type: merge, body: {metadata: {labels: {a: p}}}, only: *generation}

- name: a Service has one address of each family
  steps:
  - {POST: "${core}/services", body: {metadata: {name: a}, spec: {ports: [{port: 80}]}}, only: [kind]}
  - {PATCH: "${core}/services/a", type: json, body: [{op: copy, from: /spec/clusterIPs/0, path: /spec/clusterIPs/0}]}

- name: a StatefulSet's volumes are numbered after its claim templates
  steps:
  - POST: ${apps}/statefulsets
    body:
      metadata: {name: a}
      spec:
        selector: {matchLabels: {l: v}}
        template:
          metadata: {labels: {l: v}}
          spec: {containers: [{name: a, image: a}], volumes: [{name: v, emptyDir: {}, secret: {secretName: s}}]}
        volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]

- name: every dry run shows a Service the same address and node ports
  steps:
  - &dry-service
    POST: ${core}/services?dryRun=All
    body: {metadata: {name: a}, spec: {type: NodePort, ports: [{name: p, port: 80}, {name: q, port: 81}]}}
  - *dry-service

- name: a list of one name has no next page
  steps:
  - *map
  - {POST: "${core}/configmaps", body: {metadata: {name: b}}}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=a&limit=1"}

- name: a PodDisruptionBudget takes a finalizer without a domain
  steps:
  - {POST: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets", body: {metadata: {name: a, finalizers: [plain]}}}

- name: a bound claim may change its request but not drop it
  steps:
  - POST: ${core}/persistentvolumeclaims
    body: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], volumeName: v, resources: {requests: {storage: 1Gi}}}}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {phase: Bound}}}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {resources: {requests: null}}}}

# Storage

- name: an apply whose changes are all dropped gives its manager no time
  crds: [widget]
  managedFields: true
  steps:
  - {POST: "${custom}/widgets", body: {<<: *w, spec: {color: red}}}
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {color: red}}}
  - {PATCH: *one, type: apply, body: {<<: *w, spec: {color: red}, status: {phase: Up}}}

- name: an apply of null embedded metadata moves the generation every time
  crds: [widget]
  steps:
  - &null-metadata {PATCH: *one, type: apply, body: {<<: *w, spec: {embedded: {apiVersion: v1, kind: Thing, metadata: null}}}}
  - *null-metadata

- name: a dry-run apply that creates keeps the resourceVersion that it was sent
  crds: [widget]
  steps:
  - {PATCH: "${custom}/widgets/a?fieldManager=one&dryRun=All", type: apply, body: {<<: *w, metadata: {name: a, resourceVersion: "5"}}}

- name: a patch of status that changes apiVersion loses managedFields
  crds: [widget]
  managedFields: true
  steps:
  - {POST: "${custom}/widgets", body: {<<: *w, spec: {color: red}}}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: {apiVersion: other}}

- name: a status write takes no spec from a manager of another version
  crds: [twin]
  managedFields: true
  steps:
  - {PATCH: "${custom}/twins/a?fieldManager=one", type: apply, body: {apiVersion: "${group}/v1", kind: Twin, metadata: {name: a}, spec: {port: 80}}}
  - {PATCH: "/apis/${group}/v2/namespaces/${ns}/twins/a/status?fieldManager=two", type: apply,
     body: {apiVersion: "${group}/v2", kind: Twin, metadata: {name: a}, spec: {port: 81}}}

- name: a field that a gate drops, and a list that is sent empty, still get an owner
  managedFields: true
  steps:
  - POST: ${core}/podtemplates?fieldManager=one
    body: {metadata: {name: a}, template: {spec: {containers: [{name: a, image: a, lifecycle: {stopSignal: SIGTERM}}]}}}
  - {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims?fieldManager=one", body: {metadata: {name: a}, spec: {devices: {requests: []}}}}

- name: a policy's status takes no metadata, and its conditions need a status
  managedFields: true
  steps:
  - POST: /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies?fieldManager=one
    body:
      metadata: {name: "${ns}"}
      spec:
        matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [nothings]}]}
        validations: [{expression: "true"}]
  - &policy-status {PATCH: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/${ns}/status?fieldManager=two", type: merge,
                    body: {metadata: {labels: {a: b}}}, only: [metadata, details.causes]}
  - {<<: *policy-status, body: {status: {conditions: [{type: Ready}]}}}
  - {DELETE: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/${ns}"}

- name: an update of a claim template is checked as a whole
  wording: ["1.34", "1.37"]
  steps:
  - {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaimtemplates", body: {metadata: {name: a}}}
  - {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaimtemplates/a", type: merge, body: {spec: {spec: {devices: {requests: [{name: p}]}}}},
     only: [details.causes]}

- name: a count of terminating replicas is not negative
  steps:
  - POST: ${apps}/replicasets
    body: {metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}
  - {PATCH: "${apps}/replicasets/a/status", type: merge, body: {status: {terminatingReplicas: -1}}, only: [status, details.causes]}

- name: a quota's scopes are fixed as a set
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: a}, spec: {scopes: [NotTerminating, BestEffort]}}}
  - {PATCH: "${core}/resourcequotas/a", type: merge, body: {spec: {scopes: [BestEffort, NotTerminating, BestEffort]}}}
  - {PATCH: "${core}/resourcequotas/a", type: merge, body: {spec: {scopes: [BestEffort]}}}

- name: kubectl's apply records a null annotation as an empty one
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=kubectl&force=true", type: apply,
     body: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {a: null}}}}

- name: an image volume gets a pull policy only where its gate is on
  managedFields: true
  steps:
  - POST: ${core}/podtemplates?fieldManager=one
    body: {metadata: {name: a}, template: {spec: {containers: [{name: a, image: a}], volumes: [{name: x, image: {reference: "c:1"}}]}}}

- name: an update of a claim is checked as a whole only in the first release
  wording: ["1.34", "1.37"]
  steps:
  - {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims", body: {metadata: {name: a}}}
  - {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims/a", type: merge, body: {spec: {devices: {requests: [{name: p}]}}}, only: [details.causes]}
