# The checks of storage, configuration, access and cluster-wide kinds.
cases:

- name: a certificate request records its requester, and is approved through its subresource
  steps:
  - {POST: &requests /apis/certificates.k8s.io/v1/certificatesigningrequests, body: {metadata: &own {name: "${ns}"}, spec: {usages: [some, any, any], signerName: signer, expirationSeconds: 1}}}
  - POST: *requests
    body:
      metadata: *own
      spec:
        request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISE1HNENBUUF3RERFS01BZ0dBMVVFQXd3QllUQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQQpCSHVkTGF5WWY4RGpqUFAwekpCdUc2R1VHcDl4WWozdzdNTFJWRjFRL2U5QU5yQ1Avcm5CRHBIQnB1c3kvUjBUCktRTUxkR2pRcVNmNzZUTEJXLzE4YVpHZ0FEQUtCZ2dxaGtqT1BRUURBZ05KQURCR0FpRUEwRjVBaUpnTEdpU24KcUFGazRWWS81OHRocUdub0JjY0s2NTJYSk1OWFFDTUNJUUNCSlJ0S0VodkowK2U5M3NRWlRpYkI3aDFxL3Q3cApMeHo4cGNCYlcvbHlQUT09Ci0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
        signerName: example.com/signer
        usages: [client auth]
        username: other
    only: [spec.username, spec.usages, status]
  - {PATCH: &request "/apis/certificates.k8s.io/v1/certificatesigningrequests/${ns}", type: merge, body: {spec: {usages: [any]}}, only: [spec.usages]}
  - {PATCH: &issue "/apis/certificates.k8s.io/v1/certificatesigningrequests/${ns}/status", type: merge, body: &approved {status: {conditions: [{type: Approved, status: "True"}]}}, only: [message, status]}
  - {PATCH: &approve "/apis/certificates.k8s.io/v1/certificatesigningrequests/${ns}/approval", type: merge, body: *approved, only: [status]}
  - {PATCH: *approve, type: merge, body: {status: {conditions: [{type: Denied, status: "False"}]}}}
  - {PATCH: *approve, type: merge, body: {status: {conditions: [{type: Approved, status: "True"}, {type: Denied, status: "True"}]}}}
  - {PATCH: *issue, type: merge, body: {status: {certificate: eA==}}}
  - {DELETE: *request}

- name: a claim needs access modes and a size, and its data sources fill each other in
  steps:
  - {POST: &claims "${core}/persistentvolumeclaims", body: {metadata: &a {name: a}}}
  - {POST: *claims, body: {metadata: *a, spec: {accessModes: [Some, ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: 0}}, storageClassName: A, volumeMode: Raw, dataSourceRef: {kind: K}}}}
  - {POST: *claims, body: {metadata: *a, spec: {<<: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}, dataSource: &source {kind: PersistentVolumeClaim, name: x}, dataSourceRef: {<<: *source, name: z}}}}
  - {POST: *claims, body: {metadata: *a, spec: {<<: *claim, dataSource: *source}, status: {phase: Bound}}}
  - {POST: *claims, body: {metadata: {name: b, annotations: {volume.beta.kubernetes.io/storage-class: c}}, spec: {<<: *claim, resources: {requests: {storage: 100m}}, dataSource: {kind: K, name: x}}}, only: [spec]}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {volumeMode: Block}}}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {resources: {requests: {storage: 1Mi}}, selector: {matchLabels: {k: v}}}}}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {capacity: {storage: "-1"}}}}

- name: a volume needs a capacity, access modes and one source
  steps:
  - {POST: &volumes /api/v1/persistentvolumes, body: {metadata: *own}}
  - {POST: *volumes, body: {metadata: *own, spec: {capacity: {storage: 0}, accessModes: [Some], persistentVolumeReclaimPolicy: Keep, local: {path: /a}, csi: {}, storageClassName: A}}}
  - {POST: *volumes, body: {metadata: *own, spec: {<<: &volume {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}, csi: {}, nodeAffinity: {}}}}
  - {POST: *volumes, body: {metadata: *own, spec: {<<: *volume, hostPath: {path: /a}, persistentVolumeReclaimPolicy: Recycle, nodeAffinity: {required: {nodeSelectorTerms: [{}]}}}}}
  - {PATCH: "/api/v1/persistentvolumes/${ns}", type: merge, body: {spec: {volumeMode: Block, nodeAffinity: null, hostPath: {path: /b}}}}
  - {PATCH: "/api/v1/persistentvolumes/${ns}/status", type: merge, body: {status: {phase: Available}}, only: [status]}
  - {DELETE: "/api/v1/persistentvolumes/${ns}", only: [kind]}

- name: storage classes, drivers and attachments are checked
  steps:
  - {POST: /apis/storage.k8s.io/v1/storageclasses, body: {metadata: *own, reclaimPolicy: Recycle, volumeBindingMode: Later, allowedTopologies: [{matchLabelExpressions: [{key: k}]}]}}
  - {POST: /apis/storage.k8s.io/v1/csidrivers, body: {metadata: *own, spec: {fsGroupPolicy: Some, volumeLifecycleModes: [Some]}}}
  - {POST: /apis/storage.k8s.io/v1/csidrivers, body: {metadata: *own}}
  - {PATCH: &driver "/apis/storage.k8s.io/v1/csidrivers/${ns}", type: merge, body: {spec: {attachRequired: false, volumeLifecycleModes: [Ephemeral]}}}
  - {PATCH: *driver, type: merge, body: {spec: {podInfoOnMount: true}}, only: [metadata.generation]}
  - {DELETE: *driver, only: [kind]}
  - {POST: &attachments /apis/storage.k8s.io/v1/volumeattachments, body: {metadata: *own}}
  - {POST: *attachments, body: {metadata: *own, spec: {attacher: a, nodeName: node, source: {persistentVolumeName: v}}, status: {attached: true}}}
  - {PATCH: "/apis/storage.k8s.io/v1/volumeattachments/${ns}", type: merge, body: {spec: {nodeName: other}}}
  - {PATCH: "/apis/storage.k8s.io/v1/volumeattachments/${ns}/status", type: merge, body: {metadata: {labels: {k: v}}, status: {attached: true}}}
  - {DELETE: "/apis/storage.k8s.io/v1/volumeattachments/${ns}", only: [kind]}
  - {POST: /apis/storage.k8s.io/v1/volumeattributesclasses, body: {metadata: *own}}
  - {POST: "/apis/storage.k8s.io/v1/volumeattributesclasses?dryRun=All", body: {metadata: *own, driverName: d, parameters: {k: v}}}
  - {POST: /apis/storage.k8s.io/v1/csinodes, body: {metadata: *own, spec: {drivers: [{name: d}]}}}
  - {POST: "/apis/storage.k8s.io/v1/namespaces/${ns}/csistoragecapacities", body: {metadata: *a}}

- name: an immutable ConfigMap keeps its data and its flag
  steps:
  - {POST: "${core}/configmaps", body: {metadata: *a, data: {..: v}, binaryData: {..a: dg==}}}
  - {POST: "${core}/configmaps", body: {metadata: *a, immutable: true, data: {k: v}}, only: &name [metadata.name]}
  - {PATCH: "${core}/configmaps/a", type: merge, body: {immutable: false, data: {k: w}, binaryData: {b: dg==}}}
  - {PATCH: "${core}/configmaps/a", type: merge, body: {metadata: {annotations: {k: v}}}, only: *name}

- name: a Secret's type is fixed and decides what it holds
  steps:
  - {POST: &secrets "${core}/secrets", body: {metadata: *a, type: kubernetes.io/ssh-auth, stringData: {a b: v}}}
  - {POST: *secrets, body: {metadata: *a, type: kubernetes.io/dockercfg}}
  - {POST: *secrets, body: {metadata: *a, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "{"}}}
  - {POST: *secrets, body: {metadata: *a, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}}
  - {POST: *secrets, body: {metadata: *a, type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: x}}}
  - {POST: *secrets, body: {metadata: *a, type: kubernetes.io/tls, stringData: {tls.crt: x, tls.key: x}}}
  - {PATCH: "${core}/secrets/a", type: merge, body: {type: Opaque}}
  - {GET: "${core}/secrets?fieldSelector=type=Opaque", only: [items]}

- name: a namespace's finalizers and phase are checked, and the system's are kept
  steps:
  - {POST: /api/v1/namespaces, body: {metadata: {name: a.b}, spec: {finalizers: [mine]}}}
  - {POST: "/api/v1/namespaces?dryRun=All", body: {metadata: {generateName: a-}, spec: {finalizers: [example.com/f]}}}
  - {PATCH: "${core}/status", type: merge, body: {status: {phase: Terminating}}}
  - {PUT: "${core}/finalize", body: {metadata: *own, spec: {finalizers: [a b]}}}
  - {DELETE: "/api/v1/namespaces/default?dryRun=All"}
  - {POST: "${core}-missing/configmaps", body: {metadata: *a}}

- name: a Node's taints, ranges and amounts are checked
  steps:
  - {POST: /api/v1/nodes, body: {metadata: *own, spec: {podCIDRs: [x], taints: [{key: a b}, &taint {key: k, effect: NoExecute}, *taint]}, status: {capacity: {pods: 500m}}}}
  - {POST: /api/v1/nodes, body: {metadata: *own, spec: {podCIDRs: [192.0.2.0/24, 198.51.100.0/24]}}}
  - {POST: /api/v1/nodes, body: {metadata: *own}, only: *name}
  - {PATCH: "/api/v1/nodes/${ns}/status", type: merge, body: {status: {addresses: [&address {type: Hostname, address: h}, *address]}}}
  - {PATCH: "/api/v1/nodes/${ns}/status", type: merge, body: {metadata: {labels: {k: v}}, spec: {unschedulable: true}, status: {capacity: {cpu: 1}}}, only: [metadata.labels, spec, status.allocatable]}
  - {DELETE: "/api/v1/nodes/${ns}"}

- name: a PriorityClass has a bounded, fixed value
  steps:
  - {POST: &priorities /apis/scheduling.k8s.io/v1/priorityclasses, body: {metadata: *own, value: 1000000001, preemptionPolicy: Some}}
  - {POST: *priorities, body: {metadata: {name: system-mine}, value: 1}}
  - {POST: *priorities, body: {metadata: *own, value: 1}}
  - {PATCH: &priority "/apis/scheduling.k8s.io/v1/priorityclasses/${ns}", type: merge, body: {value: 2, preemptionPolicy: Never}}
  - {PATCH: *priority, type: merge, body: {description: d}}
  - {DELETE: *priority}
  - {DELETE: "/apis/scheduling.k8s.io/v1/priorityclasses/system-node-critical?dryRun=All"}

- name: a Lease needs its resourceVersion, and a ServiceAccount is returned when deleted
  steps:
  - {POST: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases", body: {metadata: *a, spec: {leaseTransitions: -1}}}
  - {POST: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases", body: {metadata: *a, spec: {strategy: OldestEmulationVersion}}}
  - {PUT: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", body: {metadata: *a}}
  - {POST: "${core}/serviceaccounts", body: {metadata: {name: a, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}}}
  - {DELETE: "${core}/serviceaccounts/a", only: [kind]}

- name: limit ranges and quotas are checked
  steps:
  - {POST: "${core}/limitranges", body: {metadata: *a, spec: {limits: [{type: Node}, {type: Pod, default: {cpu: 1}}, {type: PersistentVolumeClaim}]}}}
  - {POST: "${core}/limitranges", body: {metadata: *a, spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 500m}}]}}}
  - {POST: "${core}/limitranges", body: {metadata: *a, spec: {limits: [{type: Container, max: {cpu: 1}, default: {cpu: 2}, defaultRequest: {cpu: 3}}]}}}
  - {POST: "${core}/resourcequotas", body: {metadata: *a, spec: {hard: {things: 1}, scopes: [Some]}}}
  - {POST: "${core}/resourcequotas", body: {metadata: *a, spec: {hard: {pods: 500m}}}}
  - {POST: "${core}/resourcequotas", body: {metadata: *a, spec: {hard: {count/pods: 1, requests.cpu: 1000m}}}}
  - {PATCH: "${core}/resourcequotas/a", type: merge, body: {spec: {scopes: [BestEffort]}}, only: [reason]}
  - {DELETE: "${core}/resourcequotas/a", only: [kind]}

- name: rules, subjects and role references are checked
  steps:
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles", body: {metadata: *a, rules: [{verbs: [get], nonResourceURLs: [/a], resources: [pods]}, {verbs: [get]}]}}
  - {POST: /apis/rbac.authorization.k8s.io/v1/clusterroles, body: {metadata: *own, aggregationRule: {}}}
  - {POST: /apis/rbac.authorization.k8s.io/v1/clusterrolebindings, body: {metadata: *own, roleRef: {kind: Role, apiGroup: g}, subjects: [{kind: ServiceAccount, name: A, apiGroup: g}, {kind: User, apiGroup: g}, {kind: Robot, name: r}]}}
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/rolebindings", body: {metadata: *a}}
  - {PUT: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles/a", body: {metadata: *a}}

- name: events.k8s.io is strict about what an Event says and keeps
  steps:
  - {POST: &events "/apis/events.k8s.io/v1/namespaces/${ns}/events", body: {metadata: *a, deprecatedCount: 1, deprecatedSource: {host: h}}}
  - {POST: *events, body: {metadata: *a, eventTime: &when "2020-01-01T00:00:00.000000Z", regarding: &about {kind: Pod, name: p, namespace: "${ns}"}, type: Odd, series: {count: 1}}}
  - {POST: *events, body: {metadata: *a, eventTime: *when, regarding: *about, type: Normal, reason: R, action: A, reportingController: c, reportingInstance: i}, only: *name}
  - {PATCH: &event "/apis/events.k8s.io/v1/namespaces/${ns}/events/a", type: merge, body: {note: other, reportingController: d, regarding: {name: q}}}
  - {PATCH: *event, type: merge, body: {series: {count: 2, lastObservedTime: *when}}}
  - {GET: "${core}/events?fieldSelector=involvedObject.name=p,source=c", only: [items.0.series]}
  - {GET: "/apis/events.k8s.io/v1/namespaces/${ns}/events?fieldSelector=regarding.kind=Pod", only: [items.0.regarding]}
  - {POST: "${core}/events", body: {metadata: {name: b}, involvedObject: {namespace: other}}}
  - {PUT: "${core}/events/B", body: {metadata: {name: B}, involvedObject: *about}}

- name: a webhook's name, rules, client and conditions are checked
  steps:
  - {POST: &hooks "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations?dryRun=All", body: {metadata: *own, webhooks: [{}]}}
  - POST: *hooks
    body:
      metadata: *own
      webhooks:
      - {name: a.b, clientConfig: {url: "http://h?q"}, sideEffects: Some, admissionReviewVersions: [v2, v2], timeoutSeconds: 31, failurePolicy: Skip, matchPolicy: Some, reinvocationPolicy: Some}
  - POST: *hooks
    body:
      metadata: *own
      webhooks:
      - &hook {name: a.example.com, clientConfig: {service: {name: s, namespace: a}}, sideEffects: None, admissionReviewVersions: [v1]}
      - {<<: *hook, rules: [{}, {operations: ["*", GET], apiGroups: ["*", a], apiVersions: [""], resources: ["*", a], scope: Some}]}
  - {POST: *hooks, body: {metadata: *own, webhooks: [{<<: *hook, matchConditions: [{}, {name: a, expression: "1"}, {name: a, expression: "x"}]}]}}
  - {POST: "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations?dryRun=All", body: {metadata: *own, webhooks: [{}]}}

- name: references inside storage kinds, scope selectors and hints are checked
  steps:
  - {POST: *volumes, body: {metadata: *own, spec: {<<: *volume, volumeAttributesClassName: "", csi: {driver: d, volumeHandle: h, controllerPublishSecretRef: {}, nodeExpandSecretRef: {name: A, namespace: B}}}}}
  - {POST: *claims, body: {metadata: *a, spec: {<<: *claim, dataSourceRef: {<<: *source, namespace: other}}}, only: [spec]}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {allocatedResourceStatuses: {storage: Some}}}}
  - {POST: /apis/storage.k8s.io/v1/csidrivers, body: {metadata: *own, spec: {tokenRequests: [{audience: a, expirationSeconds: 1}]}}}
  - {POST: /apis/storage.k8s.io/v1/csinodes, body: {metadata: *own, spec: {drivers: [{name: a b, nodeID: i, topologyKeys: [a b]}]}}}
  - {POST: "${core}/resourcequotas", body: {metadata: *a, spec: {scopeSelector: {matchExpressions: [{}, {scopeName: BestEffort, operator: In}, {scopeName: PriorityClass, operator: Exists, values: [v]}]}}}}
  - {POST: /apis/node.k8s.io/v1/runtimeclasses, body: {metadata: *own, handler: h, scheduling: {tolerations: [{}]}}}
  - {POST: "/api/v1/nodes?dryRun=All", body: {metadata: *own, spec: {externalID: x, configSource: {}}}, only: [spec]}
  - {POST: "/apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices", body: {metadata: *a, addressType: IPv4, endpoints: [{addresses: [192.0.2.1], hints: {forZones: [{name: a b}], forNodes: [{name: A}]}}]}}
  - {POST: "${apps}/statefulsets", body: {metadata: *a, spec: {selector: {matchLabels: {k: v}}, template: {metadata: {labels: {k: v}}, spec: {containers: [{name: c, image: i}]}}, volumeClaimTemplates: [{spec: *claim}]}}}
