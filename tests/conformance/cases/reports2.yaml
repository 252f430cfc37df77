# Behaviours that operator authors have publicly reported, second batch. The cases are written afresh.
crds:
  gadget: &gadget
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "gadgets.${group}"}
    spec: &gadget-spec
      group: ${group}
      scope: Namespaced
      names: {plural: gadgets, singular: gadget, kind: Gadget}
      versions:
      - &v1
        name: v1
        served: true
        storage: true
        subresources: {status: {}, scale: {specReplicasPath: .spec.count, statusReplicasPath: .status.count, labelSelectorPath: .status.selector}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  count: {type: integer}
                  colour: {type: string}
                  tuning: {type: object, required: [level], properties: {level: {type: integer}}}
                  parts: {type: array, items: &part {type: object, required: [name], properties: {name: {type: string}, size: {type: integer}}}}
                  notes: {type: object, additionalProperties: {type: string}}
              status:
                type: object
                properties:
                  count: {type: integer}
                  selector: {x-kubernetes-preserve-unknown-fields: true}
                  last: {type: object, properties: {id: {type: string}}}
                  totals: {type: object, additionalProperties: {type: integer}}
  two-versions:
    <<: *gadget
    spec: {<<: *gadget-spec, versions: [*v1, {<<: *v1, name: v1beta1, storage: false}]}

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &gadget-a {apiVersion: "${group}/v1", kind: Gadget, metadata: {name: a}}
- &containers [{name: c, image: "app:1"}]
- &pod {metadata: {name: a}, spec: {containers: *containers}}
- &template {metadata: {labels: {app: a}}, spec: {containers: *containers}}
- &workload {selector: {matchLabels: {app: a}}, template: *template}
- &deployment {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}}
- &claim {accessModes: [ReadWriteOnce], storageClassName: "", resources: {requests: {storage: 1Gi}}}
- &own {matchLabels: {kubernetes.io/metadata.name: "${ns}"}}
- &maps {namespaceSelector: *own, resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]}
- &policies /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
- &bindings /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
- &bind {POST: *bindings, body: {metadata: {name: "${ns}"}, spec: {policyName: "${ns}", validationActions: [Deny]}}, only: *name}
- &unbind {DELETE: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/${ns}", only: [status]}
- &unpolicy {DELETE: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/${ns}", only: [status]}
- &slice {driver: "${group}", nodeName: "${ns}", pool: {name: p, generation: 1, resourceSliceCount: 1}}
- &one-device {devices: {requests: [{name: r, exactly: {deviceClassName: fast}}]}}
- &event {metadata: {name: a}, eventTime: "2024-03-01T10:00:00.000000Z", regarding: {kind: Pod, namespace: "${ns}", name: a}, type: Normal, reason: Seen, action: Look, reportingController: example.com/c, reportingInstance: c-1}

cases:

- name: when a granular map becomes atomic each owner of a key owns all of it
  crds: [gadget]
  managedFields: true
  steps:
  - {PATCH: "${custom}/gadgets/a?fieldManager=one", type: apply, body: {<<: *gadget-a, spec: {notes: {x: "1"}}}}
  - {PATCH: "${custom}/gadgets/a?fieldManager=two", type: apply, body: &y {<<: *gadget-a, spec: {notes: {z: "2"}}}}
  - {PATCH: "${crds}/gadgets.${group}", type: json, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/notes/x-kubernetes-map-type, value: atomic}], only: *name}
  - {PATCH: "${custom}/gadgets/a?fieldManager=two&dryRun=All", type: apply, body: *y, until: {code: 409}}
  - {PATCH: "${custom}/gadgets/a", type: merge, body: {spec: {count: 1}}}

- name: an apply is an internal error while managedFields name a version that the definition has dropped
  crds: [two-versions]
  managedFields: true
  steps:
  - {PATCH: "/apis/${group}/v1beta1/namespaces/${ns}/gadgets/a?fieldManager=old", type: apply, body: {<<: *gadget-a, apiVersion: "${group}/v1beta1", spec: {colour: red}}}
  - {PATCH: "${crds}/gadgets.${group}", type: json, body: [{op: remove, path: /spec/versions/1}, {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/count/default, value: 4}], only: *name}
  - {GET: "${custom}/gadgets/a", until: {body.spec.count: 4}}
  - {PATCH: "${custom}/gadgets/a?fieldManager=new", type: apply, body: {<<: *gadget-a, spec: {notes: {x: "1"}}}}

- name: a merge patch loses all managedFields when one entry names a version that the definition has dropped
  crds: [two-versions]
  managedFields: true
  steps:
  - {POST: "/apis/${group}/v1beta1/namespaces/${ns}/gadgets?fieldManager=old", body: {<<: *gadget-a, apiVersion: "${group}/v1beta1", spec: {colour: red}}}
  - {PATCH: "${crds}/gadgets.${group}", type: json, body: [{op: remove, path: /spec/versions/1}, {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/count/default, value: 4}], only: *name}
  - {GET: "${custom}/gadgets/a", until: {body.spec.count: 4}}
  - {PATCH: "${custom}/gadgets/a?fieldManager=new", type: merge, body: {spec: {notes: {x: "1"}}}}
  - {PATCH: "${custom}/gadgets/a/status?fieldManager=new", type: apply, body: {<<: *gadget-a, status: {count: 1}}}

- name: an admission policy refuses a custom object's change by comparing it with the old one
  crds: [gadget]
  steps:
  - {POST: "${custom}/gadgets", body: {<<: *gadget-a, spec: {colour: red}}, only: *name}
  - {POST: *policies, body: {metadata: {name: "${ns}"}, spec: {matchConstraints: {resourceRules: [{apiGroups: ["${group}"], apiVersions: ["*"], operations: [UPDATE], resources: [gadgets]}]}, validations: [{expression: object.spec.colour == oldObject.spec.colour, messageExpression: "'the colour stays ' + oldObject.spec.colour"}]}}}
  - *bind
  - {PATCH: "${custom}/gadgets/a?dryRun=All", type: merge, body: {spec: {colour: blue}}, until: {code: 422}}
  - {PATCH: "${custom}/gadgets/a", type: merge, body: {spec: {count: 2}}, only: [spec]}
  - *unbind
  - *unpolicy

- name: an admission policy with variables forbids dropping a finalizer, except to the user that it names
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a, finalizers: [example.com/f]}}, only: *name}
  - POST: *policies
    body: {metadata: {name: "${ns}"}, spec: {matchConstraints: *maps, matchConditions: [{name: others, expression: "request.userInfo.username != 'keeper'"}], variables: [{name: held, expression: "oldObject == null ? [] : oldObject.metadata.?finalizers.orValue([])"}], validations: [{expression: "variables.held.all(f, f in object.metadata.?finalizers.orValue([]))", reason: Forbidden, message: leave the finalizer}]}}
    only: *name
  - *bind
  - {PATCH: "${core}/configmaps/a?dryRun=All", type: merge, body: {metadata: {finalizers: null}}, until: {code: 403}}
  - {PATCH: "${core}/configmaps/a", type: merge, body: {metadata: {finalizers: null}}, headers: {Impersonate-User: keeper, Impersonate-Group: "system:masters"}, only: [metadata.finalizers]}
  - *unbind
  - *unpolicy

- name: a binding that warns lets the write through with a warning, and one that also denies is invalid
  steps:
  - {POST: *policies, body: {metadata: {name: "${ns}"}, spec: {matchConstraints: *maps, validations: [{expression: has(object.data), message: it is empty}]}}, only: *name}
  - {POST: *bindings, body: {metadata: {name: "${ns}"}, spec: {policyName: "${ns}", validationActions: [Warn, Deny]}}}
  - {POST: *bindings, body: {metadata: {name: "${ns}"}, spec: {policyName: "${ns}", validationActions: [Warn]}}, only: *name}
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, until: {warnings.0: "299 - \"Validation failed for ValidatingAdmissionPolicy '${ns}' with binding '${ns}': it is empty\""}, only: *name}
  - *unbind
  - *unpolicy

- name: a policy binding's paramRef needs a known parameterNotFoundAction
  steps:
  - {POST: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings?dryRun=All", body: {metadata: {name: "${ns}"}, spec: {policyName: "${ns}", validationActions: [Deny], paramRef: {name: p}}}}
  - {POST: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings?dryRun=All", body: {metadata: {name: "${ns}"}, spec: {policyName: "${ns}", validationActions: [Deny], paramRef: {name: p, parameterNotFoundAction: Skip}}}}

- name: an admission policy can ask the authorizer about the writer, and read its namespace's labels
  steps:
  - {POST: *policies, body: {metadata: {name: "${ns}"}, spec: {matchConstraints: *maps, validations: [{expression: "authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()"}, {expression: "'open' in namespaceObject.metadata.labels", message: the namespace is closed}]}}, only: *name}
  - *bind
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, until: {code: 422}}
  - {PATCH: "/api/v1/namespaces/${ns}", type: merge, body: {metadata: {labels: {open: "yes"}}}, only: *name}
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, until: {code: 201}, only: *name}
  - *unbind
  - *unpolicy

- name: a quota on CPU forbids a Pod that asks for none, and counts one that does
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: q}, spec: {hard: {requests.cpu: "1"}}}, only: *name}
  - {PATCH: "${core}/resourcequotas/q/status", type: merge, body: {status: {hard: {requests.cpu: "1"}, used: {requests.cpu: "0"}}}, only: [status]}
  - {POST: "${core}/pods?dryRun=All", body: *pod, until: {code: 403}}
  - {POST: "${core}/pods", body: {<<: *pod, spec: {containers: [{name: c, image: "app:1", resources: {requests: {cpu: 600m}}}]}}, only: *name}
  - {GET: "${core}/resourcequotas/q", only: [status]}

- name: a quota on the number of Services forbids the one past it
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: q}, spec: {hard: {services: "1"}}}, only: *name}
  - {PATCH: "${core}/resourcequotas/q/status", type: merge, body: {status: {hard: {services: "1"}, used: {services: "1"}}}, only: [status]}
  - {POST: "${core}/services?dryRun=All", body: {metadata: {name: a}, spec: {clusterIP: None}}, until: {code: 403}}

- name: a claim that already exists is charged to the storage quota again by the create that fails
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: q}, spec: {hard: {requests.storage: 5Gi}}}, only: *name}
  - {PATCH: "${core}/resourcequotas/q/status", type: merge, body: {status: {hard: {requests.storage: 5Gi}, used: {requests.storage: "0"}}}, only: [status]}
  - {POST: "${core}/persistentvolumeclaims?dryRun=All", body: {metadata: {name: big}, spec: {<<: *claim, resources: {requests: {storage: 6Gi}}}}, until: {code: 403}}
  - &pvc {POST: "${core}/persistentvolumeclaims", body: {metadata: {name: a}, spec: *claim}, only: [reason, metadata.name]}
  - *pvc
  - {GET: "${core}/resourcequotas/q", only: [status]}

- name: a quota scoped to Pods may not count other kinds
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: q}, spec: {hard: {secrets: "2"}, scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: Exists}]}}}}
  - {POST: "${core}/resourcequotas", body: {metadata: {name: r}, spec: {hard: {requests.cpu: "2"}, scopes: [BestEffort]}}}

- name: the log of a Pod on no node is empty, and that of a missing Pod is not found
  steps:
  - {POST: "${core}/pods", body: *pod, only: *name}
  - {GET: "${core}/pods/a/log"}
  - {GET: "${core}/pods/b/log"}

- name: a ResourceSlice refuses an attribute name with a dash, and a device name in capitals
  steps:
  - {POST: "/apis/resource.k8s.io/v1/resourceslices?dryRun=All", body: {metadata: {name: "${ns}"}, spec: {<<: *slice, devices: [{name: Card0, attributes: {bus-id: {int: 1}}}]}}}

- name: a ResourceClaim asks for admin access only in a namespace labelled for it
  steps:
  - &admin {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims", body: {metadata: {name: a}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: fast, adminAccess: true}}]}}}}
  - {PATCH: "/api/v1/namespaces/${ns}", type: merge, body: {metadata: {labels: {resource.kubernetes.io/admin-access: "true"}}}, only: *name}
  - *admin

- name: a ResourceClaim's spec is immutable, and its status may describe only allocated devices
  wording: ["1.34", "1.37"]
  steps:
  - {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims", body: {metadata: {name: a}, spec: *one-device}}
  - {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims/a", type: json, body: [{op: replace, path: /spec/devices/requests/0/exactly/count, value: 2}], only: *why}
  - {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims/a/status", type: merge, body: {status: {devices: [{driver: "${group}", pool: p, device: card0}]}}, only: *why}

- name: a gated Pod may gain a node affinity, but then may not change or add terms
  steps:
  - {POST: "${core}/pods", body: {<<: *pod, spec: {schedulingGates: [{name: example.com/g}], containers: *containers}}, only: *name}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [east]}]}]}}}}}, only: [spec.affinity]}
  - {PATCH: "${core}/pods/a", type: json, body: [{op: replace, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/0/matchExpressions/0/values/0, value: west}], only: [reason, details.causes.0.field]}
  - {PATCH: "${core}/pods/a", type: json, body: [{op: add, path: /spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms/-, value: {matchExpressions: [{key: gpu, operator: Exists}]}}], only: [reason, details.causes.0.field]}

- name: a Pod's matchLabelKeys are merged into its selector, and may not repeat a key of it
  steps:
  - {POST: "${core}/pods", body: {metadata: {name: a, labels: {app: a, rev: "1"}}, spec: {containers: *containers, topologySpreadConstraints: [&spread {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [rev], labelSelector: {matchLabels: {app: a}}}]}}, only: [spec.topologySpreadConstraints]}
  - {POST: "${core}/pods", body: {metadata: {name: b, labels: {app: a}}, spec: {containers: *containers, topologySpreadConstraints: [{<<: *spread, labelSelector: null}]}}, only: *why}
  - {POST: "${core}/pods", body: {metadata: {name: c, labels: {app: a}}, spec: {containers: *containers, topologySpreadConstraints: [{<<: *spread, matchLabelKeys: [app]}]}}, only: *why}

- name: a CronJob refuses a misspelt city in its time zone
  steps:
  - {POST: "/apis/batch/v1/namespaces/${ns}/cronjobs", body: {metadata: {name: a}, spec: {schedule: "0 3 * * *", timeZone: Europe/Lisbonn, jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: *containers}}}}}}, only: *why}

- name: an AppArmor annotation needs a known form, fills in the field, and cannot be changed
  steps:
  - {POST: "${core}/pods", body: {<<: *pod, metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: strict}}}, only: *why}
  - {POST: "${core}/pods", body: {<<: *pod, metadata: {name: b, annotations: {container.apparmor.security.beta.kubernetes.io/c: localhost/strict}}}, only: [spec.containers.0.securityContext]}
  - {PATCH: "${core}/pods/b", type: merge, body: {metadata: {annotations: null}}, only: *why}

- name: a Pod security level pinned to an old version lacks the later checks
  steps:
  - {PATCH: "/api/v1/namespaces/${ns}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.21}}}, only: *name}
  - {POST: "${core}/pods?dryRun=All", body: {<<: *pod, spec: {hostNetwork: true, containers: *containers}}, until: {code: 403}, only: [reason]}
  - {POST: "${core}/pods", body: {<<: *pod, spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, containers: [{name: c, image: "app:1", securityContext: {allowPrivilegeEscalation: false}}]}}, only: [reason, metadata.name]}

- name: a claim's attributes class changes only once it is bound, and cannot be cleared after it took effect
  steps:
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: {name: a}, spec: {<<: *claim, volumeName: "${ns}"}}, only: *name}
  - &class {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {volumeAttributesClassName: quick}}, only: [reason, details.causes.0.field, spec.volumeAttributesClassName]}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {phase: Bound}}, only: [status]}
  - *class
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {currentVolumeAttributesClassName: quick}}, only: [status]}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {volumeAttributesClassName: null}}, only: *why}

- name: a watch of a custom kind from before its definition changed is too old
  crds: [gadget]
  steps:
  - {POST: "${custom}/gadgets", body: {<<: *gadget-a, spec: {}}, as: early, only: *name}
  - {PATCH: "${custom}/gadgets/a", type: merge, body: {spec: {colour: red}}, only: *name}
  - {PATCH: "${crds}/gadgets.${group}", type: json, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/count/default, value: 4}], only: *name}
  - {GET: "${custom}/gadgets?resourceVersion=0", until: {body.items.0.spec.count: 4}, only: [items.0.spec]}
  - {WATCH: "${custom}/gadgets?resourceVersion=${early.metadata.resourceVersion}", events: 1, only: [0.type, 0.object.code, 0.object.reason]}

- name: a ResourceSlice loses the taints and counters of features that are off
  steps:
  - {POST: "/apis/resource.k8s.io/v1/resourceslices?dryRun=All", body: {metadata: {name: "${ns}"}, spec: {<<: *slice, sharedCounters: [{name: s, counters: {ram: {value: 1Gi}}}], devices: [{name: card0, allowMultipleAllocations: true, taints: [{key: example.com/hot, effect: NoSchedule}], consumesCounters: [{counterSet: s, counters: {ram: {value: 1Gi}}}]}]}}, only: [spec]}

- name: Pod-level resources gain requests from containers and limits, and may not name ephemeral storage
  steps:
  - {POST: "${core}/pods", body: {<<: *pod, spec: {resources: {limits: {cpu: "2", memory: 1Gi}}, containers: [{name: c, image: "app:1", resources: {requests: {cpu: 100m, ephemeral-storage: 1Mi}}}]}}, only: [spec.resources, status.qosClass]}
  - {POST: "${core}/pods", body: {metadata: {name: b}, spec: {resources: {limits: {ephemeral-storage: 1Gi}}, containers: *containers}}, only: [reason, details.causes.0.field]}

- name: the baseline Pod security level forbids a host in a lifecycle hook
  steps:
  - {PATCH: "/api/v1/namespaces/${ns}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}, only: *name}
  - {POST: "${core}/pods?dryRun=All", body: {<<: *pod, spec: {hostNetwork: true, containers: *containers}}, until: {code: 403}, only: [reason]}
  - {POST: "${core}/pods", body: {<<: *pod, spec: {containers: [{name: c, image: "app:1", lifecycle: {preStop: {httpGet: {host: side.example.com, port: 80}}}}]}}, only: [reason]}

- name: sloppy addresses in a NetworkPolicy and an EndpointSlice are stored with warnings
  steps:
  - {POST: "/apis/networking.k8s.io/v1/namespaces/${ns}/networkpolicies", body: {metadata: {name: a}, spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 192.0.2.7/24, except: [192.0.002.0/28]}}]}]}}, only: [reason, spec.ingress]}
  - {POST: "/apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices", body: {metadata: {name: a}, addressType: IPv4, endpoints: [{addresses: [192.0.2.007]}]}, only: [reason, endpoints]}

- name: an aggregated ClusterRole gains the rules of the roles that it selects
  steps:
  - {POST: /apis/rbac.authorization.k8s.io/v1/clusterroles, body: {metadata: {name: "${ns}-part", labels: {into: "${ns}"}}, rules: [{apiGroups: ["${group}"], resources: [gadgets], verbs: [get]}]}, only: *name}
  - {POST: /apis/rbac.authorization.k8s.io/v1/clusterroles, body: {metadata: {name: "${ns}"}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: "${ns}"}}]}}, only: *name}
  - {GET: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}", until: {body.rules.0.verbs.0: get}, only: [rules]}
  - {DELETE: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}", only: [status]}
  - {DELETE: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}-part", only: [status]}

- name: an image that is a build tool's placeholder is not taken for latest when the pull policy is defaulted
  steps:
  - {POST: "${apps}/deployments", body: {<<: *deployment, spec: {<<: *workload, template: {<<: *template, spec: {containers: [{name: c, image: "ko://example.com/tool/cmd/run"}]}}}}, only: [spec.template.spec.containers.0.imagePullPolicy]}

- name: kubectl's apply with null annotations rewrites last-applied without them
  steps:
  - {POST: "${core}/configmaps?fieldManager=kubectl-client-side-apply", body: {metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"}}'}}}}
  - {PATCH: "${core}/configmaps/a?fieldManager=kubectl", type: apply, body: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: null}, data: {k: v}}}

- name: the creator of a v1 autoscaler without a target owns the defaulted one
  managedFields: true
  steps:
  - {POST: "/apis/autoscaling/v1/namespaces/${ns}/horizontalpodautoscalers", body: {metadata: {name: a}, spec: {maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}}

- name: an apply refuses JSON that escapes an emoji as a surrogate pair, which a create takes
  steps:
  - {PATCH: "${core}/configmaps/a?fieldManager=op", type: apply, raw: '{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"k":"\ud83c\udf89"}}'}
  - {POST: "${core}/configmaps", raw: '{"metadata":{"name":"b"},"data":{"k":"\ud83c\udf89"}}'}
