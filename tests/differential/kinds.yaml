# What the differential test writes: for each kind, a grammar of objects.
#
#   key~        is present about half of the time
#   !one [...]  is one of the choices
#   !some [...] is a list of some of them, in any order
#   !rare [a, b, ...] is a, but now and then one of the others, which are mostly invalid
#
# Few names and values recur, so that writers meet on the same fields.

parts:
- &word !one [p, q, r]
- &count !rare [!one [0, 1, 2, 3], -1]
- &flag !one [true, false]
- &words !some [p, q, r]
- &map {a~: *word, b~: *word, c~: *word}
- &labels {l~: !rare [*word, "not valid", ""], m~: *word, example.com/n~: *word}
- &time "2020-01-01T00:00:00Z"
- &status !one ["True", "False"]
- &conditions !some
  - {type: Ready, status: *status, reason: !one [Fine, Slow], message: "", lastTransitionTime: *time}
  - {type: Synced, status: *status, reason: Fine, message: *word, lastTransitionTime: *time}
- &selector {matchLabels: {app: !rare [a, b]}}
- &any-selector
  matchLabels~: *map
  matchExpressions~: !some [{key: a, operator: !rare [In, Exists, Near], values: [*word]}, {key: b, operator: Exists}]
- &cpu !rare [!one [100m, "0.5", 1, 1000m], lots]
- &container
  name: main
  image: !rare [!one ["a:1", "a:2", "a"], ""]
  args~: *words
  env~: !rare
  - !some [{name: A, value~: *word}, {name: B, value: *word}, {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  - [{name: A, value: p}, {name: A, value: q}]
  ports~: !some [{containerPort: !rare [80, 0], name~: web}, {containerPort: 443, protocol~: !rare [!one [TCP, UDP], ICMP]}]
  resources~: {requests~: {cpu~: *cpu, memory~: !one [1Gi, 1024Mi, 1e6]}, limits~: {cpu: !rare [2, 1m]}}
- &sidecar
  name: !rare [side, main, Side]
  image: "b:1"
  readinessProbe~: {httpGet: {port: !one [80, web], path~: /p}, periodSeconds~: *count}
  securityContext~: {runAsNonRoot~: *flag}
  restartPolicy~: !rare [Never, Sometimes]
  lifecycle~: {stopSignal~: SIGTERM, preStop: {sleep: {seconds: 0}}}
- &pod
  containers: !one [[*container], [*container], [*container, *sidecar], [*sidecar, *container]]
  nodeSelector~: *map
  terminationGracePeriodSeconds~: !one [0, 5]
  tolerations~: !some [{key: a, operator: Exists}, {key: b, value: *word, effect: !rare [NoSchedule, Never]}]
  volumes~: !some [!one [{name: v, emptyDir: {}}, {name: v, secret: {secretName: s}}], {name: w, configMap: {name: *word}}, {name: x, image: {reference: !rare ["c:1", ""]}}]
  hostnameOverride~: !rare [*word, "not valid"]
- &template {metadata: {labels: {app: a, l~: *word}, annotations~: *map}, spec: *pod}
- &job
  parallelism~: *count
  backoffLimit~: *count
  suspend~: *flag
  template: {spec: {containers: [{name: main, image: !rare ["a:1", "a:2"]}], restartPolicy: !rare [Never, OnFailure, Always]}}
- &claim
  accessModes: !rare [[ReadWriteOnce], [ReadWriteMany], [], [Sometimes]]
  resources: {requests: {storage: !rare [!one [1Gi, 1024Mi], 2Gi, "0"]}}
- &rules !some
  - {apiGroups: [""], resources: [pods], verbs: !rare [!one [[get], [get, list]], []]}
  - {apiGroups: [apps], resources: ["*"], resourceNames~: *words, verbs: ["*"]}
- &backend {service: {name: *word, port: !rare [!one [{number: 80}, {name: web}], {}]}}
- &match
  resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: !rare [[CREATE], [DELETE], []], resources: [nothings], resourceNames~: *words}]
  objectSelector~: *any-selector
  matchPolicy~: !rare [Exact, Close]
- &policy
  matchConstraints: *match
  failurePolicy~: !rare [Ignore, Maybe]
  matchConditions~: !some [{name: p, expression: !rare ["true", "1"]}, {name: q, expression: "[1, 2].reverse()[0] == 2"}]
  variables~: [{name: !rare [v, "in"], expression: !one ["1", object.spec]}]
- &binding
  policyName: !rare [absent, ""]
  matchResources~: *match
  paramRef~: {name: *word, parameterNotFoundAction: !rare [Allow, Never]}
- &device-selectors [{cel: {expression: !rare [!one ['device.driver == "p"', "true"], "1", "device.none"]}}]
- &wanted
  deviceClassName: !rare [*word, ""]
  selectors~: *device-selectors
  count~: !rare [2, -1]
  tolerations~: [{key~: *word, operator~: !rare [Equal, Exists, Near], value~: *word, effect~: !rare [NoSchedule, Never]}]
- &device-claim
  devices:
    requests: !some
    - {name: p, exactly: *wanted}
    - {name: !rare [q, p], firstAvailable: [{<<: *wanted, name: r}]}
    constraints~: [{matchAttribute: !rare [example.com/model, model]}]
- &taint {key: !rare [*word, ""], value~: *word, effect: !rare [!one [NoSchedule, NoExecute], Never], timeAdded: *time}
- &widget
  spec:
    replicas~: *count
    size~: !rare [*count, 11, 1.5]
    color~: !rare [!one [red, blue], green, null]
    note~: !one [p, null]
    port~: !one [80, web]
    args~: *words
    tags~: !rare [*words, [p, p]]
    parts~: !rare [!some [{name: p, size~: *count}, {name: q, color~: *word}, {name: r, size~: *count, color~: *word}], [{name: p}, {name: p}], [{size: 1}]]
    ports~: !some [{port: 53, name~: *word}, {port: 53, protocol: UDP}, {port: 100, protocol~: TCP}]
    options~: *map
    selector~: *map
    tuning~: {level~: *count, mode~: *word}
    source~: {url: *word, branch~: *word}
    groups~: {a~: {size~: *count, tags~: *words}, b~: {size: *count}}
    free~: &free {a~: &anything !one [1, p, null, [], {}, [1, {k: 2}], {k~: *word, deep~: *map}], b~: *anything}
    embedded~: {apiVersion: v1, kind: Thing, metadata~: {name~: *word, labels~: *labels}, spec~: *map}
  status~: {phase~: *word, replicas~: *count, conditions~: !some [{type: Ready, status~: *status}, {type: Synced, status: *status}]}

metadata:
  labels~: *labels
  annotations~: *map
  finalizers~: !rare [!some [example.com/a, example.com/b], [plain], [orphan]]
  ownerReferences~: !some
  - {apiVersion: example.com/v1, kind: Owner, name: *word, uid: owner-1, controller~: *flag}
  - {apiVersion: example.com/v1, kind: Owner, name: o, uid: !rare [owner-2, "", owner-1], blockOwnerDeletion~: true}

# `versions` are apiVersions. `weight` is 1 unless given.
kinds:
- kind: ConfigMap
  plural: configmaps
  versions: [v1]
  weight: 3
  object: {data~: *map, binaryData~: {z: !rare [cA==, cQ==, "!"]}, immutable~: !rare [false, true]}
- kind: Secret
  plural: secrets
  versions: [v1]
  object: {data~: {a~: cA==, b~: !one [cQ==, cg==]}, stringData~: *map, type~: !rare [Opaque, kubernetes.io/tls, example.com/t]}
- kind: ServiceAccount
  plural: serviceaccounts
  versions: [v1]
  object: {secrets~: !some [{name: p}, {name: q}], imagePullSecrets~: !some [{name: p}, {name: q}], automountServiceAccountToken~: *flag}
- kind: Service
  plural: services
  versions: [v1]
  weight: 2
  subresources: [status]
  object:
    spec:
      type~: !rare [!one [ClusterIP, ClusterIP, NodePort, LoadBalancer], ExternalName, Other]
      selector~: *map
      sessionAffinity~: !one [None, ClientIP]
      ports: !some [{name: web, port: 80, targetPort~: !one [8080, web]}, {name: tls, port: !rare [443, 0]}, {name: dns, port: 53, protocol~: UDP}]
    status~: {conditions~: *conditions}
- kind: Pod
  plural: pods
  versions: [v1]
  weight: 2
  subresources: [status]
  object:
    spec: {<<: *pod, nodeName~: n, activeDeadlineSeconds~: !one [10, 20]}
    status~: {phase~: !one [Pending, Running, Succeeded], message~: *word, conditions~: *conditions}
- kind: PodTemplate
  plural: podtemplates
  versions: [v1]
  object: {template: *template}
- kind: PersistentVolumeClaim
  plural: persistentvolumeclaims
  versions: [v1]
  subresources: [status]
  object: {spec: {<<: *claim, volumeName~: v}, status~: {phase~: !one [Pending, Bound], capacity~: {storage: 1Gi}}}
- kind: Deployment
  plural: deployments
  versions: [apps/v1]
  weight: 4
  subresources: [status, scale]
  object:
    spec:
      selector: *selector
      template: *template
      replicas~: *count
      paused~: *flag
      strategy~: !one [{type: Recreate}, {type~: RollingUpdate, rollingUpdate: {maxSurge~: !one [1, 50%], maxUnavailable~: !rare [1, 0, 200%]}}]
    status~: {replicas: 3, readyReplicas~: *count, terminatingReplicas~: *count, observedGeneration~: *count, conditions~: *conditions}
- kind: ReplicaSet
  plural: replicasets
  versions: [apps/v1]
  subresources: [status, scale]
  object: {spec: {selector: *selector, template: *template, replicas~: *count}, status~: {replicas: 3, readyReplicas~: *count}}
- kind: StatefulSet
  plural: statefulsets
  versions: [apps/v1]
  subresources: [status, scale]
  object:
    spec:
      selector: *selector
      template: *template
      replicas~: *count
      serviceName: !rare [s, t]
      updateStrategy~: !one [{type: OnDelete}, {type~: RollingUpdate, rollingUpdate~: {partition: *count, maxUnavailable~: !rare [2, 0]}}]
      volumeClaimTemplates~: [{metadata: {name: data}, spec: *claim}]
    status~: {replicas: 3, currentRevision~: *word}
- kind: DaemonSet
  plural: daemonsets
  versions: [apps/v1]
  subresources: [status]
  object: {spec: {selector: *selector, template: *template, minReadySeconds~: *count}, status~: {numberReady~: *count}}
- kind: Job
  plural: jobs
  versions: [batch/v1]
  subresources: [status]
  object: {spec: *job, status~: {active~: *count, succeeded~: *count}}
- kind: CronJob
  plural: cronjobs
  versions: [batch/v1]
  subresources: [status]
  object:
    spec: {schedule: !rare [!one ["0 * * * *", "@daily"], often], concurrencyPolicy~: !rare [Forbid, Never], jobTemplate: {spec: *job}}
    status~: {lastScheduleTime~: *time}
- kind: Lease
  plural: leases
  versions: [coordination.k8s.io/v1]
  object: {spec~: {holderIdentity~: *word, leaseDurationSeconds~: *count, renewTime~: "2020-01-01T00:00:00.000000Z"}}
- kind: Role
  plural: roles
  versions: [rbac.authorization.k8s.io/v1]
  object: {rules~: *rules}
- kind: RoleBinding
  plural: rolebindings
  versions: [rbac.authorization.k8s.io/v1]
  object:
    roleRef: {kind: !rare [Role, Other], name: !rare [p, q], apiGroup~: rbac.authorization.k8s.io}
    subjects~: !some [{kind: User, name: *word}, {kind: ServiceAccount, name: p, namespace~: n}]
- kind: ClusterRole
  plural: clusterroles
  versions: [rbac.authorization.k8s.io/v1]
  clustered: true
  object: {rules~: *rules}
- kind: Ingress
  plural: ingresses
  versions: [networking.k8s.io/v1]
  subresources: [status]
  object:
    spec:
      defaultBackend: *backend
      rules~: [{host~: !rare [a.example.com, "A B"], http: {paths: [{path: !rare [/p, p], pathType: Prefix, backend: *backend}]}}]
    status~: {loadBalancer: {ingress~: [{hostname: *word}]}}
- kind: NetworkPolicy
  plural: networkpolicies
  versions: [networking.k8s.io/v1]
  object: {spec: {podSelector~: *any-selector, ingress~: [{ports~: [{port: !one [80, web]}]}], egress~: [{}], policyTypes~: !some [Ingress, Egress]}}
- kind: PodDisruptionBudget
  plural: poddisruptionbudgets
  versions: [policy/v1]
  subresources: [status]
  object: {spec: {selector~: *any-selector, minAvailable~: !rare [!one [1, 50%], -1]}, status~: {currentHealthy~: *count, conditions~: *conditions}}
- kind: HorizontalPodAutoscaler
  plural: horizontalpodautoscalers
  versions: [autoscaling/v2]
  subresources: [status]
  object:
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: *word}, minReplicas~: !rare [1, 2, 9], maxReplicas: !one [3, 4]}
    status~: {desiredReplicas: *count}
- kind: ResourceQuota
  plural: resourcequotas
  versions: [v1]
  subresources: [status]
  object:
    spec: {hard~: {requests.cpu~: *cpu, limits.cpu~: *cpu, pods~: *count}, scopes~: !rare [[NotTerminating], [BestEffort], [Some]]}
    status~: {used~: {pods: *count}}
- kind: ValidatingAdmissionPolicy
  plural: validatingadmissionpolicies
  versions: [admissionregistration.k8s.io/v1]
  clustered: true
  subresources: [status]
  object: {spec: {<<: *policy, validations: [{expression: !rare ["true", "1"], message~: *word}]}, status~: {conditions~: *conditions}}
- kind: ValidatingAdmissionPolicyBinding
  plural: validatingadmissionpolicybindings
  versions: [admissionregistration.k8s.io/v1]
  clustered: true
  object: {spec: {<<: *binding, validationActions: !rare [!one [[Deny], [Warn, Audit]], [Deny, Warn]]}}
- kind: MutatingAdmissionPolicy
  plural: mutatingadmissionpolicies
  versions: [admissionregistration.k8s.io/v1]
  since: "1.36"
  clustered: true
  object:
    spec:
      <<: *policy
      reinvocationPolicy: !rare [!one [Never, IfNeeded], Always]
      mutations: !some
      - {patchType: !rare [ApplyConfiguration, JSONPatch], applyConfiguration: {expression: !rare ["Object{}", "{}"]}}
      - {patchType: JSONPatch, jsonPatch: {expression: !rare ['[JSONPatch{op: "remove", path: "/p"}]', "[]"]}}
- kind: MutatingAdmissionPolicyBinding
  plural: mutatingadmissionpolicybindings
  versions: [admissionregistration.k8s.io/v1]
  since: "1.36"
  clustered: true
  object: {spec: *binding}
- kind: DeviceClass
  plural: deviceclasses
  versions: [resource.k8s.io/v1]
  clustered: true
  object: {spec: {selectors~: *device-selectors, extendedResourceName~: !rare [example.com/gpu, cpu]}}
- kind: ResourceClaim
  plural: resourceclaims
  versions: [resource.k8s.io/v1]
  subresources: [status]
  object:
    spec: *device-claim
    status~:
      allocation: {devices: {results: [{request: p, driver: example.com, pool: *word, device: !rare [p, P]}]}}
      reservedFor~: !some [{resource: pods, name: p, uid: p}, {resource: pods, name: q, uid: !rare [q, p]}]
- kind: ResourceClaimTemplate
  plural: resourceclaimtemplates
  versions: [resource.k8s.io/v1]
  object: {spec: {metadata~: {labels: *map}, spec: *device-claim}}
- kind: ResourceSlice
  plural: resourceslices
  versions: [resource.k8s.io/v1]
  clustered: true
  object:
    spec:
      driver: !rare [example.com, other.example.com]
      nodeName: !rare [p, q]
      pool: {name: p, generation: *count, resourceSliceCount: !rare [1, 0]}
      devices~: !some
      - {name: p, attributes~: {model: !rare [{string: *word}, {}]}, taints~: [*taint]}
      - {name: !rare [q, p], capacity~: {memory: {value: 1Gi}}, allowMultipleAllocations~: *flag}
- kind: DeviceTaintRule
  plural: devicetaintrules
  versions: [resource.k8s.io/v1]
  since: "1.37"
  clustered: true
  subresources: [status]
  object: {spec: {deviceSelector~: {driver~: example.com, device~: !rare [*word, P]}, taint: *taint}, status~: {conditions~: *conditions}}
- kind: StorageVersionMigration
  plural: storageversionmigrations
  versions: [storagemigration.k8s.io/v1]
  since: "1.37"
  clustered: true
  subresources: [status]
  object:
    spec: {resource: {group~: !rare [apps, A], resource: !rare [nothings, others, ""]}}
    status~: {resourceVersion~: !rare ["1", "2", p], conditions~: *conditions}
- kind: ClusterTrustBundle
  plural: clustertrustbundles
  versions: [certificates.k8s.io/v1]
  since: "1.37"
  clustered: true
  object: {spec: {signerName~: !rare ["", example.com/p], trustBundle: !rare ["-----BEGIN CERTIFICATE-----\nMIIBMDCB46ADAgECAhQDAjWId2b3V1il+TZfjqtntKPm0zAFBgMrZXAwDTELMAkG\nA1UEAwwCY2EwIBcNMjcwMTAxMDAyNTU3WhgPMjEyNjEyMDgwMDI1NTdaMA0xCzAJ\nBgNVBAMMAmNhMCowBQYDK2VwAyEALxQr1SUtb7ywcvdBmxYWDLWrokbNRgjcM+t9\nBeJySfijUzBRMB0GA1UdDgQWBBT1nLKkfobi73pIwZDxr5WDF6flvDAfBgNVHSME\nGDAWgBT1nLKkfobi73pIwZDxr5WDF6flvDAPBgNVHRMBAf8EBTADAQH/MAUGAytl\ncANBAJ2F8tl+ZHqV1yLsEeeoMbo7GahkiqkWEc5vhNRI5e4XMJZfTzvQKqVbqZRG\nTxtKP1QYY6HulfEVN4/lLXwHjAA=\n-----END CERTIFICATE-----\n", "", p]}}
- kind: Widget
  plural: widgets
  versions: ["${group}/v1"]
  crd: widget
  weight: 8
  subresources: [status, scale]
  object: *widget
- kind: Gadget
  plural: gadgets
  versions: ["${group}/v1", "${group}/v2"]
  crd: gadget
  weight: 4
  subresources: [status]
  object: *widget
- kind: Blob
  plural: blobs
  versions: ["${group}/v1"]
  crd: blob
  weight: 3
  clustered: true
  object: {spec~: *free, status~: *free, other~: *anything}

crds:
  widget: &definition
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
        subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
        schema: &schema
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  replicas: &integer {type: integer}
                  size: {type: integer, minimum: 0, maximum: 10}
                  color: {type: string, enum: [red, blue]}
                  note: {type: string, nullable: true}
                  port: {x-kubernetes-int-or-string: true}
                  args: {type: array, items: &string {type: string}}
                  tags: &set {type: array, items: *string, x-kubernetes-list-type: set}
                  parts:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items: {type: object, required: [name], properties: {name: *string, size: *integer, color: *string}}
                  ports:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [port, protocol]
                    items: {type: object, required: [port], properties: {port: *integer, protocol: {type: string, default: TCP}, name: *string}}
                  options: {type: object, additionalProperties: *string}
                  selector: {type: object, additionalProperties: *string, x-kubernetes-map-type: atomic}
                  tuning: {type: object, properties: {level: *integer, mode: {type: string, default: Auto}}}
                  source: {type: object, required: [url], properties: {url: *string, branch: *string}}
                  groups: {type: object, additionalProperties: {type: object, properties: {size: *integer, tags: *set}}}
                  free: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
                  embedded: {<<: *open, x-kubernetes-embedded-resource: true}
              status:
                type: object
                properties:
                  phase: *string
                  replicas: *integer
                  conditions:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [type]
                    items: {type: object, required: [type], properties: {type: *string, status: *string}}
  gadget:
    <<: *definition
    metadata: {name: "gadgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: gadgets, kind: Gadget}
      versions:
      - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: *schema}
      - {name: v2, served: true, storage: false, subresources: {status: {}}, schema: *schema}
  blob:
    <<: *definition
    metadata: {name: "blobs.${group}"}
    spec:
      group: ${group}
      scope: Cluster
      names: {plural: blobs, kind: Blob}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: *open}}
