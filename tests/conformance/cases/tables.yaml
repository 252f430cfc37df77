# The cells of Tables. Ages depend on the clock, so each case names the other cells.
crds:
  gauge:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "gauges.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: gauges, kind: Gauge}
      versions:
      - name: v1
        served: true
        storage: true
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
        additionalPrinterColumns:
        - {name: String, type: string, jsonPath: .spec.value}
        - {name: Integer, type: integer, format: int32, jsonPath: .spec.value}
        - {name: Number, type: number, jsonPath: .spec.value}
        - {name: Boolean, type: boolean, jsonPath: .spec.value}
        - {name: Date, type: date, jsonPath: .spec.value}
        - {name: Filter, type: string, jsonPath: '.spec.parts[?(@.type=="Ready")].status'}
        - {name: Greater, type: string, jsonPath: ".spec.parts[?(@.size > 1)].type"}
        - {name: Every, type: string, jsonPath: ".spec.parts[*].type"}
        - {name: Last, type: string, jsonPath: ".spec.parts[-1:].type"}
        - {name: Beyond, type: string, jsonPath: ".spec.parts[5].type"}
        - {name: Descent, type: integer, jsonPath: ..size}
        - {name: Escaped, type: string, jsonPath: '.metadata.labels.a\.b/c'}
        - {name: Quoted, type: string, jsonPath: ".metadata.labels['a\\.b/c']"}
        - {name: Malformed, type: string, jsonPath: ".spec.parts["}
        - {name: After, type: string, jsonPath: .kind}

cases:
- name: a Pod's row follows its init containers, then its first stopped container
  steps:
  - POST: ${core}/pods
    only: [kind]
    body: {metadata: {name: a}, spec: {nodeName: n1, readinessGates: [{conditionType: a.b/x}, {conditionType: a.b/y}],
      initContainers: [{name: s, image: a, restartPolicy: Always}, {name: i, image: a}],
      containers: [{name: a, image: a}, {name: b, image: a}]}}
  - GET: ${core}/pods/a
    headers: &table {Accept: "application/json;as=Table;g=meta.k8s.io;v=v1"}
    only: &of-9-but-4-marked [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.5, rows.0.cells.6,
      rows.0.cells.7, rows.0.cells.8, rows.0.cells.9, rows.0.conditions]
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {initContainerStatuses: [{name: s, restartCount: 1, state: {waiting: {reason: ErrImagePull}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {initContainerStatuses: [&sidecar {name: s, started: true, ready: true, restartCount: 1, state: {running: {}}},
      {name: i, restartCount: 2, state: {waiting: {reason: PodInitializing}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {initContainerStatuses: [*sidecar, {name: i, state: {terminated: {exitCode: 3}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {phase: Running, podIP: 10.1.0.1, podIPs: [{ip: 10.1.0.1}], conditions: [{type: a.b/x, status: "True"}],
      initContainerStatuses: [*sidecar, {name: i, restartCount: 2, state: {terminated: {exitCode: 0}}}],
      containerStatuses: [&serving {name: a, ready: true, state: {running: {}}},
      {name: b, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {containerStatuses: [*serving, &completed {name: b, state: {terminated: {exitCode: 0, reason: Completed}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {containerStatuses: [*completed, {name: a, state: {terminated: {exitCode: 137, signal: 9}}}]}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - PATCH: ${core}/pods/a/status
    type: merge
    only: [kind]
    body: {status: {phase: Failed, reason: Evicted, containerStatuses: null}}
  - {GET: "${core}/pods/a", headers: *table, only: *of-9-but-4-marked}
  - {DELETE: "${core}/pods/a", only: [kind]}
  - POST: ${core}/pods
    only: [kind]
    body: {metadata: {name: b, finalizers: [a.b/c]}, spec: {schedulingGates: [{name: g}], containers: [{name: a, image: a}]}}
  - {GET: "${core}/pods/b", headers: *table, only: *of-9-but-4-marked}
  - {DELETE: "${core}/pods/b", only: [kind]}
  - {GET: "${core}/pods/b", headers: *table, only: *of-9-but-4-marked}

- name: workloads show their counts, containers and selectors
  steps:
  - POST: ${apps}/deployments
    only: [kind]
    body: {metadata: {name: a}, spec: {replicas: 3,
      selector: {matchExpressions: [{key: app, operator: In, values: [b, a]}, {key: x, operator: DoesNotExist}]},
      template: &template {metadata: {labels: {app: a}},
      spec: {nodeSelector: {disk: ssd}, containers: [{name: a, image: "a:1"}, {name: b, image: b}]}}}}
  - PATCH: ${apps}/deployments/a/status
    type: merge
    only: [kind]
    body: {status: {replicas: 3, readyReplicas: 2, updatedReplicas: 3, availableReplicas: 1}}
  - GET: ${apps}/deployments/a
    headers: *table
    only: &of-8-but-4 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.5, rows.0.cells.6,
      rows.0.cells.7, rows.0.cells.8]
  - GET: ${apps}/deployments/a/scale
    headers: *table
    only: &of-4-but-3 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.4]
  - POST: ${apps}/replicasets
    only: [kind]
    body: {metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: *template}}
  - {PATCH: "${apps}/replicasets/a/status", type: merge, only: [kind], body: {status: {replicas: 3, readyReplicas: 2}}}
  - {GET: "${apps}/replicasets/a", headers: *table, only: *of-8-but-4}
  - POST: ${apps}/statefulsets
    only: [kind]
    body: {metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: *template}}
  - GET: ${apps}/statefulsets/a
    headers: *table
    only: &of-5-but-2 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5]
  - POST: ${apps}/daemonsets
    only: [kind]
    body: {metadata: {name: a}, spec: {selector: {matchLabels: {app: a}}, template: *template}}
  - PATCH: ${apps}/daemonsets/a/status
    type: merge
    only: [kind]
    body: {status: {desiredNumberScheduled: 5, currentNumberScheduled: 4, numberReady: 3, updatedNumberScheduled: 2, numberAvailable: 1}}
  - GET: ${apps}/daemonsets/a
    headers: *table
    only: &of-11-but-7 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.6, rows.0.cells.8, rows.0.cells.9, rows.0.cells.10, rows.0.cells.11]
  - {POST: "${core}/replicationcontrollers", only: [kind], body: {metadata: {name: a}, spec: {template: *template}}}
  - {GET: "${core}/replicationcontrollers/a", headers: *table, only: *of-8-but-4}
  - {POST: "${core}/podtemplates", only: [kind], body: {metadata: {name: a}, template: *template}}
  - {GET: "${core}/podtemplates/a", headers: *table, only: [rows.0.cells]}
  - {POST: "${apps}/controllerrevisions", only: [kind], body: {metadata: {name: a}, revision: 2, data: {}}}
  - {GET: "${apps}/controllerrevisions/a", headers: *table, only: *of-4-but-3}
  - POST: /apis/policy/v1/namespaces/${ns}/poddisruptionbudgets
    only: [kind]
    body: {metadata: {name: a}, spec: {minAvailable: 50%}}
  - GET: /apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a
    headers: *table
    only: &of-5-but-4 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.5]

- name: Jobs and CronJobs show their progress
  steps:
  - POST: /apis/batch/v1/namespaces/${ns}/jobs
    only: [kind]
    body: {metadata: {name: a}, spec: {parallelism: 3, manualSelector: true, selector: {matchLabels: {app: a}},
      template: &job {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
  - {GET: "/apis/batch/v1/namespaces/${ns}/jobs/a", headers: *table, only: *of-8-but-4}
  - PATCH: /apis/batch/v1/namespaces/${ns}/jobs/a/status
    type: merge
    only: [kind]
    body: {status: {succeeded: 1, startTime: "2020-01-01T00:00:00Z", completionTime: "2020-01-01T03:20:05Z",
      conditions: [{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]}}
  - {GET: "/apis/batch/v1/namespaces/${ns}/jobs/a", headers: *table, only: *of-8-but-4}
  - POST: /apis/batch/v1/namespaces/${ns}/cronjobs
    only: [kind]
    body: {metadata: {name: a}, spec: {schedule: "@daily", suspend: true, jobTemplate: {spec: {template: *job}}}}
  - GET: /apis/batch/v1/namespaces/${ns}/cronjobs/a
    headers: *table
    only: &of-10-but-6 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.7, rows.0.cells.8, rows.0.cells.9, rows.0.cells.10]

- name: an autoscaler shows its first two metrics against their targets
  steps:
  - POST: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers
    only: [kind]
    body: {metadata: {name: a}, spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 4}}
  - GET: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/a
    headers: *table
    only: &of-7-but-6 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.7]
  - {GET: "/apis/autoscaling/v1/namespaces/${ns}/horizontalpodautoscalers/a", headers: *table, only: *of-7-but-6}
  - POST: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers
    only: [kind]
    body: {metadata: {name: b}, spec: {scaleTargetRef: *target, maxReplicas: 4, metrics: [
      {type: Resource, resource: {name: memory, target: &average {type: AverageValue, averageValue: 1Gi}}},
      {type: External, external: {metric: {name: m}, target: *average}},
      {type: Pods, pods: {metric: {name: m}, target: *average}}]}}
  - PATCH: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/b/status
    type: merge
    only: [kind]
    body: {status: {currentReplicas: 2, currentMetrics: [{type: Resource, resource: {name: memory, current: {averageValue: 5Mi}}}]}}
  - {GET: "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/b", headers: *table, only: *of-7-but-6}

- name: Services and their endpoints show addresses and ports
  steps:
  - POST: ${core}/services
    only: [kind]
    body: {metadata: {name: a}, spec: {clusterIP: None, selector: {b: x, a: z}, ports: [{name: a, port: 80}, {name: b, port: 53, protocol: UDP}]}}
  - GET: ${core}/services/a
    headers: *table
    only: &of-7-but-5 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.6,
      rows.0.cells.7]
  - {POST: "${core}/services", only: [kind], body: {metadata: {name: b}, spec: {type: ExternalName, externalName: example.com}}}
  - {GET: "${core}/services/b", headers: *table, only: *of-7-but-5}
  - POST: ${core}/services
    only: [kind]
    body: {metadata: {name: c}, spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}
  - GET: ${core}/services/c
    headers: *table
    only: &of-7-but-2-5 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.3, rows.0.cells.4, rows.0.cells.6, rows.0.cells.7]
  - PATCH: ${core}/services/c/status
    type: merge
    only: [kind]
    body: {status: {loadBalancer: {ingress: [{hostname: lb.example.com}, {ip: 192.0.2.1}]}}}
  - {GET: "${core}/services/c", headers: *table, only: *of-7-but-2-5}
  - POST: ${core}/endpoints
    only: [kind]
    body: {metadata: {name: a}, subsets: [{addresses: [{ip: 192.0.2.1}, {ip: "2001:db8::1"}],
      ports: [{name: a, port: 80}, {name: b, port: 81}]}]}
  - {GET: "${core}/endpoints/a", headers: *table, only: &of-3-but-2 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.3]}
  - POST: /apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices
    only: [kind]
    body: {metadata: {name: a}, addressType: IPv4, endpoints: [{addresses: [192.0.2.1, 192.0.2.2]}]}
  - {GET: "/apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices/a", headers: *table, only: *of-5-but-4}

- name: Ingresses and policies show hosts and selectors
  steps:
  - POST: /apis/networking.k8s.io/v1/namespaces/${ns}/ingresses
    only: [kind]
    body: {metadata: {name: a}, spec: {tls: [{}], rules: [{host: a.b}, {}, {host: b.b}, {host: c.b}, {}]}}
  - GET: /apis/networking.k8s.io/v1/namespaces/${ns}/ingresses/a
    headers: *table
    only: &of-6-but-5 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.6]
  - POST: /apis/networking.k8s.io/v1/namespaces/${ns}/ingresses
    only: [kind]
    body: {metadata: {name: b}, spec: {ingressClassName: x, defaultBackend: {service: {name: a, port: {number: 80}}}}}
  - {GET: "/apis/networking.k8s.io/v1/namespaces/${ns}/ingresses/b", headers: *table, only: *of-6-but-5}
  - POST: /apis/networking.k8s.io/v1/namespaces/${ns}/networkpolicies
    only: [kind]
    body: {metadata: {name: a}, spec: {podSelector: {}}}
  - {GET: "/apis/networking.k8s.io/v1/namespaces/${ns}/networkpolicies/a", headers: *table, only: *of-3-but-2}
  - POST: /apis/networking.k8s.io/v1/ingressclasses
    only: [kind]
    body: {metadata: {name: "${ns}"}, spec: {controller: a.b/c, parameters: {apiGroup: a.b, kind: K, name: p}}}
  - {GET: "/apis/networking.k8s.io/v1/ingressclasses/${ns}", headers: *table, only: *of-4-but-3}

- name: configuration shows its size, holder or subjects
  steps:
  - {POST: "${core}/configmaps", only: [kind], body: {metadata: {name: a}, data: {a: b}, binaryData: {c: YQ==}}}
  - {GET: "${core}/configmaps/a", headers: *table, only: *of-3-but-2}
  - {POST: "${core}/secrets", only: [kind], body: {metadata: {name: a}, stringData: {a: b}}}
  - {GET: "${core}/secrets/a", headers: *table, only: *of-4-but-3}
  - {POST: "${core}/serviceaccounts", only: [kind], body: {metadata: {name: a}, secrets: [{name: a}]}}
  - {GET: "${core}/serviceaccounts/a", headers: *table, only: [rows.0.cells.0, columnDefinitions.1.name, columnDefinitions.2.name]}
  - POST: /apis/coordination.k8s.io/v1/namespaces/${ns}/leases
    only: [kind]
    body: {metadata: {name: a}, spec: {holderIdentity: me}}
  - {GET: "/apis/coordination.k8s.io/v1/namespaces/${ns}/leases/a", headers: *table, only: *of-3-but-2}
  - POST: /apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/rolebindings
    only: [kind]
    body: {metadata: {name: a}, roleRef: {kind: Role, name: r},
      subjects: [{kind: User, name: u}, {kind: User, name: v}, {kind: ServiceAccount, name: s}]}
  - GET: /apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/rolebindings/a
    headers: *table
    only: &of-6-but-2 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5, rows.0.cells.6]

- name: an Event shows alike through both groups
  steps:
  - POST: ${core}/events
    only: [kind]
    body: {metadata: {name: a}, type: Warning, reason: R, message: " text ", count: 3, source: {component: c, host: h},
      involvedObject: {kind: Pod, name: p, namespace: "${ns}", fieldPath: spec}}
  - {GET: "${core}/events/a", headers: *table, only: [rows.0.cells]}
  - {GET: "/apis/events.k8s.io/v1/namespaces/${ns}/events/a", headers: *table, only: [rows.0.cells]}
  - POST: /apis/events.k8s.io/v1/namespaces/${ns}/events
    only: [kind]
    body: {metadata: {name: b}, type: Normal, reason: R, action: A, note: text, eventTime: "2999-01-01T00:00:00.000000Z",
      reportingController: a.b/c, reportingInstance: i, regarding: {kind: Pod, namespace: "${ns}"}}
  - {GET: "/apis/events.k8s.io/v1/namespaces/${ns}/events/b", headers: *table, only: [rows.0.cells]}

- name: storage shows capacity, modes and classes
  steps:
  - POST: /api/v1/persistentvolumes
    only: [kind]
    body: {metadata: {name: "${ns}"}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany, ReadWriteOnce],
      hostPath: {path: /a}, claimRef: {namespace: x, name: a}, storageClassName: s}}
  - GET: /api/v1/persistentvolumes/${ns}
    headers: *table
    only: &of-11-but-9 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.6, rows.0.cells.7, rows.0.cells.8, rows.0.cells.10, rows.0.cells.11]
  - POST: ${core}/persistentvolumeclaims
    only: [kind]
    body: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], volumeName: v, storageClassName: s,
      resources: {requests: {storage: 1Gi}}}}
  - PATCH: ${core}/persistentvolumeclaims/a/status
    type: merge
    only: [kind]
    body: {status: {phase: Bound, accessModes: [ReadOnlyMany], capacity: {storage: 2Gi}}}
  - GET: ${core}/persistentvolumeclaims/a
    headers: *table
    only: &of-9-but-7 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.6, rows.0.cells.8, rows.0.cells.9]
  - {POST: "/apis/storage.k8s.io/v1/storageclasses", only: [kind], body: {metadata: {name: "${ns}"}, provisioner: a.b/c}}
  - {GET: "/apis/storage.k8s.io/v1/storageclasses/${ns}", headers: *table, only: *of-6-but-5}
  - POST: /apis/storage.k8s.io/v1/csidrivers
    only: [kind]
    body: {metadata: {name: "${ns}"}, spec: {tokenRequests: [{audience: a}]}}
  - GET: /apis/storage.k8s.io/v1/csidrivers/${ns}
    headers: *table
    only: &of-8-but-7 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.3, rows.0.cells.4, rows.0.cells.5,
      rows.0.cells.6, rows.0.cells.8]
  - POST: /apis/storage.k8s.io/v1/csinodes
    only: [kind]
    body: {metadata: {name: "${ns}"}, spec: {drivers: [{name: a, nodeID: a}]}}
  - {GET: "/apis/storage.k8s.io/v1/csinodes/${ns}", headers: *table, only: *of-3-but-2}
  - POST: /apis/storage.k8s.io/v1/volumeattachments
    only: [kind]
    body: {metadata: {name: "${ns}"}, spec: {attacher: a, nodeName: n1, source: {persistentVolumeName: v}}}
  - {GET: "/apis/storage.k8s.io/v1/volumeattachments/${ns}", headers: *table, only: *of-6-but-5}
  - POST: /apis/storage.k8s.io/v1/volumeattributesclasses
    only: [kind]
    body: {metadata: {name: "${ns}"}, driverName: a, parameters: {a: b}}
  - {GET: "/apis/storage.k8s.io/v1/volumeattributesclasses/${ns}", headers: *table, only: *of-3-but-2}

- name: a Node shows its readiness, roles and addresses
  steps:
  - POST: /api/v1/nodes
    only: [kind]
    body: {metadata: {name: "${ns}", labels: {node-role.kubernetes.io/b: "", kubernetes.io/role: a}},
      spec: {unschedulable: true}}
  - GET: /api/v1/nodes/${ns}
    headers: *table
    only: &of-10-but-3 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.4, rows.0.cells.5, rows.0.cells.6,
      rows.0.cells.7, rows.0.cells.8, rows.0.cells.9, rows.0.cells.10]
  - PATCH: /api/v1/nodes/${ns}/status
    type: merge
    only: [kind]
    body: {status: {conditions: [{type: Ready, status: "False"}], addresses: [{type: InternalIP, address: 192.0.2.1}],
      nodeInfo: {kubeletVersion: v1, osImage: os, kernelVersion: k, architecture: arm64}}}
  - {GET: "/api/v1/nodes/${ns}", headers: *table, only: *of-10-but-3}

- name: classes and webhook configurations show their settings
  steps:
  - {POST: "/apis/scheduling.k8s.io/v1/priorityclasses", only: [kind], body: {metadata: {name: "${ns}"}, value: 7}}
  - GET: /apis/scheduling.k8s.io/v1/priorityclasses/${ns}
    headers: *table
    only: &of-5-but-3 [rows.0.cells.0, rows.0.cells.1, rows.0.cells.2, rows.0.cells.4, rows.0.cells.5]
  - {POST: "/apis/node.k8s.io/v1/runtimeclasses", only: [kind], body: {metadata: {name: "${ns}"}, handler: h}}
  - {GET: "/apis/node.k8s.io/v1/runtimeclasses/${ns}", headers: *table, only: *of-3-but-2}
  - POST: /apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations
    only: [kind]
    body: {metadata: {name: "${ns}"}, webhooks: []}
  - {GET: "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/${ns}", headers: *table, only: *of-3-but-2}

- name: a printer column's cell is null unless the value suits its type
  crds: [gauge]
  steps:
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g0}, spec: {value: text}}
  - {GET: "${custom}/gauges/g0", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g1}, spec: {value: 7}}
  - {GET: "${custom}/gauges/g1", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g2}, spec: {value: 2.5}}
  - {GET: "${custom}/gauges/g2", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g3}, spec: {value: 1.0e+30}}
  - {GET: "${custom}/gauges/g3", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g4}, spec: {value: true}}
  - {GET: "${custom}/gauges/g4", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g5}, spec: {value: [a, "<b>"]}}
  - {GET: "${custom}/gauges/g5", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g6}, spec: {value: {a: 1}}}
  - {GET: "${custom}/gauges/g6", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g7}, spec: {value: null}}
  - {GET: "${custom}/gauges/g7", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g8}, spec: {value: ""}}
  - {GET: "${custom}/gauges/g8", headers: *table, only: [rows.0.cells]}
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: g9}, spec: {value: "2999-01-01T00:00:00Z"}}
  - {GET: "${custom}/gauges/g9", headers: *table, only: [rows.0.cells]}

- name: a printer column shows the first match, and a malformed one ends the columns
  crds: [gauge]
  steps:
  - POST: ${custom}/gauges
    only: [kind]
    body: {apiVersion: "${group}/v1", kind: Gauge, metadata: {name: a, labels: {a.b/c: x}},
      spec: {replicas: 2, parts: [{type: A, size: 1}, {type: Ready, status: "True", size: 2}, {type: C}]}}
  - GET: ${custom}/gauges/a
    headers: *table
    only: [rows.0.cells, columnDefinitions.2, columnDefinitions.13.name, columnDefinitions.14]
  - {GET: "${custom}/gauges/a/scale", headers: *table, only: *of-4-but-3}
