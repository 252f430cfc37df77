# ResourceQuota's admission. No controller fills in a quota's status here, so each case writes it, and waits for its first effect.
crds:
  gadget:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "gadgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: gadgets, kind: Gadget}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &said [message]
- &quota {POST: "${core}/resourcequotas", body: {metadata: {name: q}}, only: *name}
- &set {PATCH: "${core}/resourcequotas/q/status", type: merge, only: *name}
- &used {GET: "${core}/resourcequotas/q", only: [status.used]}
- &plain {name: c, image: "app:1"}
- &try-pod {POST: "${core}/pods?dryRun=All", body: {metadata: {name: a}, spec: {containers: [*plain]}}, only: *said}
- &claim {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}

cases:

- name: a Pod is charged its containers, sidecars and largest init container, and a dry run nothing
  steps:
  - *quota
  - <<: *set
    body:
      status:
        hard: {pods: "2", count/pods: "9", cpu: "9", limits.cpu: "9", requests.memory: 9Gi, ephemeral-storage: 9Gi, requests.example.com/gpu: "9", hugepages-2Mi: 9Gi, requests.hugepages-2Mi: 9Gi}
        used: {pods: "0", count/pods: "0", cpu: "0", limits.cpu: "0", requests.memory: "0", ephemeral-storage: "0", requests.example.com/gpu: "0", hugepages-2Mi: "0", requests.hugepages-2Mi: "0"}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {containers: [*plain, {<<: *plain, name: b, resources: {requests: {cpu: 1}}}], initContainers: [{<<: *plain, name: a}]}}, until: {code: 403}}
  - POST: "${core}/pods?dryRun=All"
    body: &big
      metadata: {name: a}
      spec:
        containers: [{<<: *plain, resources: {limits: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1Mi, example.com/gpu: 2, hugepages-2Mi: 4Mi}}}]
        initContainers:
        - {<<: *plain, name: before, resources: {limits: {cpu: 100m, memory: 2Gi}}}
        - {<<: *plain, name: side, restartPolicy: Always, resources: {limits: {cpu: 250m, memory: 100Mi}}}
        - {<<: *plain, name: after, resources: {limits: {cpu: "1", memory: 1Mi}}}
    only: *said
  - *used
  - {POST: "${core}/pods", body: *big, only: *said}
  - *used
  - {POST: "${core}/pods", body: {metadata: {name: b}, spec: {resources: {limits: {cpu: "8", memory: 8Gi}}, containers: [*plain]}}, only: *said}
  - {POST: "${core}/pods", body: {metadata: {name: b}, spec: {resources: {limits: {cpu: "1", memory: 1Gi}}, containers: [*plain]}}, only: *said}
  - *used
  - {POST: "${core}/pods", body: {<<: *big, metadata: {name: c}}, only: *said}
  - {PATCH: "${core}/pods/a", type: merge, body: {metadata: {labels: {a: b}}}, only: *said}
  - {DELETE: "${core}/pods/a", only: *said}
  - *used

- name: a quota whose use is unknown refuses what it would count
  crds: [gadget]
  steps:
  - *quota
  - {<<: *set, body: {status: {hard: {configmaps: "1", count/configmaps: "1", secrets: "1", "count/gadgets.${group}": "1", count/deployments.apps: "0"}, used: {configmaps: "0", secrets: "0", "count/gadgets.${group}": "0", count/deployments.apps: "0"}}}}
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, until: {code: 403}}
  - {POST: "${custom}/gadgets", body: {apiVersion: "${group}/v1", kind: Gadget, metadata: {name: a}}, only: *said}
  - {POST: "${custom}/gadgets", body: {apiVersion: "${group}/v1", kind: Gadget, metadata: {name: b}}}
  - {PATCH: "${core}/secrets/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Secret}, only: *said}
  - {PATCH: "${core}/secrets/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Secret, metadata: {name: a}}, only: *said}
  - {PATCH: "${core}/secrets/a", type: merge, body: {stringData: {a: b}}, only: *said}
  - *used

- name: charging a quota makes the API server an owner of its status
  managedFields: true
  steps:
  - {<<: *quota, body: {metadata: {name: q}, spec: {hard: {secrets: "1"}}}}
  - {<<: *set, body: {status: {hard: {secrets: "1", configmaps: "0"}, used: {secrets: "0", configmaps: "0"}}}}
  - {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, until: {code: 403}, only: *said}
  - {POST: "${core}/secrets", body: {metadata: {name: a}}, only: *said}
  - {GET: "${core}/resourcequotas/q"}

- name: a Service is charged its node ports and load balancer, also by an update
  steps:
  - *quota
  - {<<: *set, body: {status: {hard: {services: "5", services.nodeports: "2", services.loadbalancers: "1"}, used: {services: "0", services.nodeports: "0", services.loadbalancers: "0"}}}}
  - {POST: "${core}/services?dryRun=All", body: {metadata: {name: a}, spec: {type: NodePort, ports: [{name: a, port: 1}, {name: b, port: 2}, {name: c, port: 3}]}}, until: {code: 403}, only: *said}
  - {POST: "${core}/services", body: {metadata: {name: a}, spec: {ports: [{port: 1}]}}, only: *said}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false}}, only: *said}
  - *used
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {allocateLoadBalancerNodePorts: true}}, only: *said}
  - {POST: "${core}/services", body: {metadata: {name: b}, spec: {type: LoadBalancer, ports: [{port: 1}]}}, only: *said}
  - *used
  - {DELETE: "${core}/services/a", only: *said}

- name: a claim is charged to its class too, and for what it grows by
  wording: ["1.34"]
  steps:
  - {POST: /apis/storage.k8s.io/v1/storageclasses, body: {metadata: {name: "${ns}"}, provisioner: example.com/p, allowVolumeExpansion: true}, only: *name}
  - *quota
  - <<: *set
    body:
      status:
        hard: {persistentvolumeclaims: "5", requests.storage: 9Gi, "${ns}.storageclass.storage.k8s.io/requests.storage": 3Gi, "${ns}.storageclass.storage.k8s.io/persistentvolumeclaims": "5", none.storageclass.storage.k8s.io/persistentvolumeclaims: "0"}
        used: {persistentvolumeclaims: "0", requests.storage: "0", "${ns}.storageclass.storage.k8s.io/requests.storage": "0", "${ns}.storageclass.storage.k8s.io/persistentvolumeclaims": "0", none.storageclass.storage.k8s.io/persistentvolumeclaims: "0"}
  - {POST: "${core}/persistentvolumeclaims?dryRun=All", body: {metadata: {name: a}, spec: {<<: *claim, storageClassName: none}}, until: {code: 403}, only: *said}
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: {name: a}, spec: {<<: *claim, storageClassName: "${ns}"}}, only: *said}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {phase: Bound}}, only: *said}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {resources: {requests: {storage: 4Gi}}}}, only: *said}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {resources: {requests: {storage: 2Gi}}}}, only: *said}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {allocatedResources: {storage: 5Gi}}}, only: *said}
  - {GET: "${core}/resourcequotas/q", only: [status.used.persistentvolumeclaims]}
  - {POST: "${core}/persistentvolumeclaims?dryRun=All", body: {metadata: {name: b}, spec: {<<: *claim, resources: {requests: {storage: 9Gi}}}}, only: *said}
  - {DELETE: "/apis/storage.k8s.io/v1/storageclasses/${ns}", only: [kind]}

- name: a scoped quota counts only the Pods in all its scopes
  steps:
  - {POST: "${core}/resourcequotas", body: {metadata: {name: q}, spec: {scopes: [Terminating, BestEffort]}}, only: *name}
  - {POST: "${core}/resourcequotas", body: {metadata: {name: r}, spec: {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}}}, only: *name}
  - {POST: "${core}/resourcequotas", body: {metadata: {name: s}, spec: {scopes: [CrossNamespacePodAffinity]}}, only: *name}
  - {<<: *set, PATCH: "${core}/resourcequotas/s/status", body: &none {status: {hard: {pods: "0", count/secrets: "0"}, used: {pods: "0", count/secrets: "0"}}}}
  - {<<: *set, PATCH: "${core}/resourcequotas/r/status", body: *none}
  - {<<: *set, body: *none}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {activeDeadlineSeconds: 5, containers: [*plain]}}, until: {code: 403}}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {activeDeadlineSeconds: 5, containers: [{<<: *plain, resources: {requests: {cpu: 1}}}]}}}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {priorityClassName: system-node-critical, containers: [*plain]}}}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {priorityClassName: system-cluster-critical, containers: [*plain]}}}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {affinity: {podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {labelSelector: {}, topologyKey: zone, namespaceSelector: {}}}]}}, containers: [*plain]}}}
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: {containers: [*plain]}}, only: *said}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {activeDeadlineSeconds: 5}}, only: *said}
  - {POST: "${core}/secrets", body: {metadata: {name: a}}, only: *said}

- name: a ResourceClaim is charged the most devices that it may get of each class
  steps:
  - *quota
  - {<<: *set, body: {status: {hard: {fast.deviceclass.resource.k8s.io/devices: "2", slow.deviceclass.resource.k8s.io/devices: "2"}, used: {fast.deviceclass.resource.k8s.io/devices: "0", slow.deviceclass.resource.k8s.io/devices: "0"}}}}
  - {POST: &claims "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims?dryRun=All", body: {metadata: {name: a}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: fast, allocationMode: All}}]}}}, until: {code: 403}, only: *said}
  - {POST: *claims, body: {metadata: {name: a}, spec: {devices: {requests: [{name: r, exactly: {deviceClassName: fast}}, {name: s, firstAvailable: [{name: a, deviceClassName: fast, count: 3}, {name: b, deviceClassName: fast, count: 2}, {name: c, deviceClassName: slow, count: 4}]}]}}}, only: *said}

- name: a quota's scopes must suit its resources, and each other
  steps:
  - {POST: &try "${core}/resourcequotas?dryRun=All", body: {metadata: {name: q}, spec: {hard: {pods: 1}, scopes: [BestEffort, NotBestEffort, Terminating, NotTerminating]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {pods: 1}, scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: Exists}, {scopeName: NotTerminating, operator: Exists}]}}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {pods: 1}, scopes: [VolumeAttributesClass]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {persistentvolumeclaims: 1, requests.storage: 1}, scopes: [VolumeAttributesClass]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {pods: 1, cpu: 1, limits.memory: 1, count/secrets: 1, requests.example.com/gpu: 1}, scopes: [PriorityClass]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {ephemeral-storage: 1}, scopes: [NotTerminating]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {hugepages-2Mi: 1}, scopes: [NotTerminating]}}, only: *why}
  - {POST: *try, body: {metadata: {name: q}, spec: {hard: {requests.cpu: 2, limits.cpu: 1, memory: 2, limits.memory: 1, requests.storage: 1}}}, only: *why}
