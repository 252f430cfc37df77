# What each built-in kind does on apply, on its subresources and on a second write.
cases:

- name: the fields that the server adds to a Pod belong to nobody, and each subresource owns its part
  managedFields: true
  steps:
  - {POST: "${core}/pods", body: {metadata: &a {name: a}, spec: {containers: &cs [{name: c, image: "app:1", resources: {limits: {cpu: 1}}}], serviceAccountName: s}}, only: &owners [metadata.managedFields]}
  - {PATCH: "${core}/pods/a/status?fieldManager=s", type: merge, body: {metadata: {labels: {k: v}, ownerReferences: [{apiVersion: v1, kind: K, name: o, uid: u}]}, status: {podIP: 192.0.2.1}}, only: *owners}
  - {PATCH: "${core}/pods/a/resize?fieldManager=r", type: strategic, body: {spec: {containers: [{name: c, resources: {limits: {cpu: 2}}}]}}, only: *owners}
  - {PATCH: "${core}/pods/a/ephemeralcontainers?fieldManager=e", type: strategic, body: {spec: {ephemeralContainers: [{name: e, image: x}]}}, only: *owners}
  - {POST: "${core}/pods/a/binding", body: {metadata: *a, target: {name: node}}}
  - {GET: "${core}/pods/a", only: *owners}

- name: applying a Service twice keeps what was allocated
  managedFields: true
  steps:
  - &apply-service {PATCH: "${core}/services/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Service, metadata: *a, spec: {type: NodePort, ports: [{port: 80}]}}}
  - *apply-service
  - {PATCH: "${core}/services/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Service, metadata: *a, spec: {ports: [{port: 80}]}}}
  - {PUT: "${core}/services/a", body: {metadata: *a, spec: {type: LoadBalancer, ports: [{port: 80}]}}}
  - {DELETE: "${core}/services/a", only: &kind [kind]}

- name: a Job takes labels from its template, and applying a Secret twice changes nothing
  managedFields: true
  steps:
  - {PATCH: "/apis/batch/v1/namespaces/${ns}/jobs/a?fieldManager=m", type: apply, body: {apiVersion: batch/v1, kind: Job, metadata: *a, spec: {template: {spec: &once {restartPolicy: Never, containers: *cs}}}}, only: &metadata [metadata]}
  - {POST: "/apis/batch/v1/namespaces/${ns}/jobs", body: {metadata: {generateName: b-}, spec: {template: {metadata: {labels: {k: v}}, spec: *once}}}, only: *metadata}
  - &apply-secret {PATCH: "${core}/secrets/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Secret, metadata: *a, stringData: {k: v}}}
  - *apply-secret
  - {PATCH: "${core}/secrets/a?fieldManager=m", type: apply, body: {apiVersion: v1, kind: Secret, metadata: *a, stringData: {l: w}}}

- name: applying a StatefulSet or a DaemonSet twice changes nothing
  managedFields: true
  steps:
  - &apply-set
    PATCH: ${apps}/statefulsets/a?fieldManager=m
    type: apply
    only: *metadata
    body:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: *a
      spec:
        <<: &spec {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: *cs}}}
        volumeClaimTemplates: [{metadata: {name: v}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  - *apply-set
  - &apply-daemons {PATCH: "${apps}/daemonsets/a?fieldManager=m", type: apply, body: {apiVersion: apps/v1, kind: DaemonSet, metadata: *a, spec: *spec}, only: *metadata}
  - *apply-daemons
  - {POST: "${apps}/daemonsets", body: {metadata: {name: b}, spec: *spec}, only: *metadata}

- name: a Namespace, a Node and a claim show who set their defaults
  managedFields: true
  steps:
  - {PUT: "${core}/finalize?fieldManager=f", body: {metadata: &own {name: "${ns}"}, spec: {finalizers: [kubernetes, example.com/f]}}}
  - {PUT: "${core}/finalize?fieldManager=f", body: {metadata: *own, spec: {finalizers: [kubernetes]}}}
  - {POST: "/api/v1/nodes?dryRun=All", body: {metadata: *own, spec: {podCIDR: 192.0.2.0/24}, status: {capacity: {cpu: 1}}}, only: *owners}
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: *a, spec: *claim}, only: *owners}
  - {PUT: "${core}/persistentvolumeclaims/a/status?fieldManager=s", body: {metadata: *a}}

- name: an autoscaler and an Event are owned across their versions
  managedFields: true
  steps:
  - {PATCH: "/apis/autoscaling/v1/namespaces/${ns}/horizontalpodautoscalers/a?fieldManager=one", type: apply, body: {apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: *a, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}}}
  - {PATCH: "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers/a?fieldManager=two", type: merge, body: {spec: {maxReplicas: 4}}}
  - {POST: "${core}/events", body: {metadata: *a, involvedObject: {namespace: "${ns}"}, message: m}}
  - {PATCH: "/apis/events.k8s.io/v1/namespaces/${ns}/events/a?fieldManager=two", type: merge, body: {metadata: {labels: {k: v}}}}

- name: a status write keeps or drops labels, kind by kind
  steps:
  - {POST: "/apis/batch/v1/namespaces/${ns}/cronjobs", body: {metadata: *a, spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: *once}}}}}, only: *kind}
  - {PATCH: "/apis/batch/v1/namespaces/${ns}/cronjobs/a/status", type: merge, body: &labels {metadata: {labels: {k: v}, annotations: {k: v}}}, only: *metadata}
  - {DELETE: "/apis/batch/v1/namespaces/${ns}/cronjobs/a", only: *kind}
  - {POST: "${apps}/daemonsets", body: {metadata: *a, spec: *spec}, only: *kind}
  - {PATCH: "${apps}/daemonsets/a/status", type: merge, body: *labels, only: *metadata}
  - {POST: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets", body: {metadata: *a}, only: *kind}
  - {PATCH: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a/status", type: merge, body: *labels, only: *metadata}
  - {DELETE: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a", only: *kind}
  - {PATCH: "${core}/status", type: merge, body: *labels, only: *metadata}

- name: a generation that is sent is kept only by kinds that have none
  steps:
  - {POST: "${core}/configmaps", body: {metadata: &counted {name: a, generation: 5}}, only: &generation [metadata.generation]}
  - {POST: "${core}/pods", body: {metadata: *counted, spec: *once}, only: *generation}
  - {POST: "${apps}/replicasets", body: {metadata: *counted, spec: *spec}, only: *generation}
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: *counted, spec: *claim}, only: *generation}

- name: an update of a missing object creates only some kinds
  steps:
  - {PUT: "${core}/limitranges/a", body: &bare {metadata: *a}}
  - {PUT: "${core}/secrets/a", body: *bare}
  - {PUT: "${core}/serviceaccounts/a", body: *bare}
  - {PUT: "${core}/resourcequotas/a", body: *bare}
  - {PUT: "/apis/networking.k8s.io/v1/namespaces/${ns}/networkpolicies/a", body: *bare}
  - {PUT: "/apis/discovery.k8s.io/v1/namespaces/${ns}/endpointslices/a", body: {metadata: *a, addressType: IPv4}}
  - {PUT: "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${ns}?dryRun=All", body: {metadata: *own}}
  - {PUT: "/apis/node.k8s.io/v1/runtimeclasses/${ns}?dryRun=All", body: {metadata: *own, handler: h}}
  - {DELETE: "${core}/limitranges/a", only: *kind}

- name: each kind has its own selectable fields
  steps:
  - {POST: "${core}/pods", body: {metadata: *a, spec: *once}, only: *kind}
  - {GET: "${core}/pods?fieldSelector=spec.hostNetwork=false,status.phase=Pending,spec.restartPolicy=Never,status.podIP=", only: &first [message, items.0.metadata.name]}
  - {GET: "${core}/pods?fieldSelector=status.podIPs=", only: *first}
  - {GET: "${core}/replicationcontrollers?fieldSelector=status.replicas=0", only: *first}
  - {GET: "${apps}/statefulsets?fieldSelector=status.successful=0", only: *first}
  - {GET: "${apps}/replicasets?fieldSelector=status.replicas=0", only: *first}
  - {GET: "${core}/persistentvolumeclaims?fieldSelector=status.phase=Bound", only: *first}
  - {GET: "${core}/services?fieldSelector=spec.clusterIP=None", only: *first}
  - {GET: "/api/v1/nodes?fieldSelector=spec.unschedulable=true,metadata.name=${ns}", only: *first}
  - {GET: "/api/v1/namespaces?fieldSelector=status.phase=Active,metadata.name=${ns}", only: *first}
  - {GET: "${core}/events?fieldSelector=count=1", only: *first}

- name: a Service's ports keep their node ports by name, and may swap them
  steps:
  - {POST: "${core}/services", body: {metadata: *a, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: a, port: 1}, {name: b, port: 2}]}}, only: &ports [spec.ports, spec.healthCheckNodePort], as: first}
  - {PUT: "${core}/services/a", body: {metadata: *a, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{name: b, port: 2}, {name: c, port: 1}]}}, only: *ports}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {ports: [{name: b, port: 2}, {name: d, port: 3, nodePort: "${first.spec.ports.1.nodePort}"}]}}, only: *ports}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {healthCheckNodePort: 30002}}}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {clusterIP: 192.0.2.1}}}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {ipFamilies: [IPv6]}}}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {type: ExternalName, externalName: a.b}}, only: [spec]}
  - {POST: "${core}/services?dryRun=All", body: {metadata: {name: b}, spec: {type: NodePort, ports: [{port: 1}]}}, only: [spec.type]}

- name: a headless Service without a selector may settle for one family
  steps:
  - {POST: "${core}/services", body: {metadata: *a, spec: {clusterIP: None, ipFamilies: [IPv6]}}, only: [spec]}
  - {PATCH: "${core}/services/a", type: merge, body: {spec: {ipFamilyPolicy: SingleStack}}, only: [spec]}
  - {POST: "${core}/services", body: {metadata: {name: b}, spec: {clusterIP: None}}, only: *kind}
  - {PATCH: "${core}/services/b", type: merge, body: {spec: {selector: {k: v}}}}

- name: a bound claim changes its attributes class, and an annotated one keeps its class
  steps:
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: {name: a, annotations: {volume.beta.kubernetes.io/storage-class: c}}, spec: *claim}, only: *kind}
  - {PATCH: &claimed "${core}/persistentvolumeclaims/a", type: merge, body: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: d}}}}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {phase: Bound, capacity: {storage: 100Mi}}}, only: [status]}
  - {PATCH: *claimed, type: merge, body: {spec: {volumeAttributesClassName: gold, resources: {requests: {storage: 500Mi}}}}, only: [spec]}

- name: a certificate request for the masters' group is refused
  steps:
  - POST: /apis/certificates.k8s.io/v1/certificatesigningrequests?dryRun=All
    body:
      metadata: *own
      spec:
        signerName: kubernetes.io/kube-apiserver-client
        usages: [client auth]
        request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlIZ01JR0hBZ0VBTUNVeEZ6QVZCZ05WQkFvTURuTjVjM1JsYlRwdFlYTjBaWEp6TVFvd0NBWURWUVFEREFGaApNRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRFFnQUVaZU1PN1FoT3ZvZ3lDMjk5eDRDbU9Id2FaVVhDCjMxbHh0bFRuanBUZFJCWjlQaHJweVQvK3RBSzZqR0hDd1VCNS9tbmgveUEzM0U0aTRxTklCb3dOZ2FBQU1Bb0cKQ0NxR1NNNDlCQU1DQTBnQU1FVUNJUUNIL0dTeDZTL3NudzZGK0FYMTN1bmZVRjFyOUwxQjNFVFptTHNLck90UApXUUlnUXc1bDhHTk9ocWUrTXFnZ0UwYXFSQlgrVEltaGs0c2ZnWDBCbkZoakxFTT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==

- name: a new cluster has its namespaces, priority classes and Service
  steps:
  - {GET: /api/v1/namespaces/kube-node-lease}
  - {GET: /apis/scheduling.k8s.io/v1/priorityclasses/system-cluster-critical}
  - {GET: /api/v1/namespaces/default/services/kubernetes, only: [metadata.labels, spec.clusterIPs, spec.type, spec.ports.0.port]}
  - {GET: /apis/networking.k8s.io/v1/servicecidrs/kubernetes, only: [spec, status.conditions.0.type, status.conditions.0.status]}
