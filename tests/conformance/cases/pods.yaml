# The checks, warnings and subresources of Pods, and the plugins that admit them.
cases:

- name: a Pod needs containers with distinct names and clean images
  steps:
  - {POST: &pods "${core}/pods", body: {metadata: &a {name: a}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [&c {name: c, image: "app:1"}, *c, {name: Bad_Name, image: " x"}, {}], initContainers: [*c]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, imagePullPolicy: Maybe, terminationMessagePolicy: Log, restartPolicy: Always}], restartPolicy: Often, dnsPolicy: Mine}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: &cs [*c], ephemeralContainers: [{name: e, image: x}]}}}

- name: the pull policy follows the image's tag
  steps:
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers:
        - {name: a, image: app}
        - {name: b, image: "app:latest"}
        - {name: c, image: "host:5000/app"}
        - {name: d, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: e, image: "app:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
        - {name: f, image: App}
    only: [spec.containers]

- name: a container's ports are checked for range, name, protocol and clashes on the host
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, ports: [{}, {containerPort: 70000, hostPort: -1, protocol: tcp}, {containerPort: 1, name: A_very--long-port-name-}, {containerPort: 2, name: "80"}]}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, ports: [{containerPort: 1, hostPort: 1, name: p}, {containerPort: 2, hostPort: 1, name: p}]}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {hostNetwork: true, containers: [{<<: *c, ports: [{containerPort: 1, hostPort: 2}]}]}}}

- name: a variable needs a name and one source
  steps:
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers:
        - <<: *c
          env:
          - {value: v}
          - {name: a=b}
          - {name: "1 a", valueFrom: {}}
          - {name: b, value: v, valueFrom: {secretKeyRef: {name: s, key: k}}}
          - {name: c, valueFrom: {secretKeyRef: {key: a/b}, configMapKeyRef: {name: m}}}
          envFrom: [{}, {configMapRef: {}, secretRef: {name: S}}, {prefix: "=", secretRef: {name: s}}]
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers:
        - <<: *c
          env:
          - {name: a, valueFrom: {fieldRef: {fieldPath: spec.nope}}}
          - {name: b, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}
          - {name: c, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a b']"}}}
          - {name: d, valueFrom: {fieldRef: {fieldPath: "spec.nodeName['a']"}}}
          - {name: e, valueFrom: {fieldRef: {apiVersion: v2, fieldPath: metadata.name}}}
          - {name: f, valueFrom: {resourceFieldRef: {resource: cpu}}}
          - {name: g, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}}}
          - {name: h, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 3}}}

- name: a mount needs a well-formed volume and a path of its own
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /a}, {}]}]}}}
  - POST: *pods
    body:
      metadata: *a
      spec:
        volumes: [{name: v}, {name: w, secret: {}}]
        containers:
        - <<: *c
          volumeMounts:
          - {name: v, mountPath: /a, subPath: /b}
          - {name: v, mountPath: /a, subPath: ../b, subPathExpr: c}
          - {name: w, mountPath: /b, mountPropagation: Bidirectional}
          - {name: v, mountPath: /c, recursiveReadOnly: Enabled, mountPropagation: Up}
  - {POST: *pods, body: {metadata: *a, spec: {volumes: [{name: v}], containers: [{<<: *c, volumeDevices: [{name: v, devicePath: /a}, {name: x}], volumeMounts: [{name: v, mountPath: /a}]}]}}}

- name: a volume has one source, with what that source needs
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, volumes: [{name: a}, {name: a}, {name: B}, {emptyDir: {}}, {name: c, emptyDir: {sizeLimit: "-1"}, secret: {secretName: s}}]}}}
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers: *cs
        volumes:
        - {name: a, configMap: {defaultMode: 1000, items: [{}, {key: k, path: ../p, mode: -1}, {key: k, path: ..p}]}}
        - {name: b, hostPath: {path: /a/../b, type: Folder}}
        - {name: c, persistentVolumeClaim: {}}
        - {name: d, nfs: {path: p}}
        - {name: e, csi: {}}
        - {name: f, ephemeral: {}}
        - {name: g, ephemeral: {volumeClaimTemplate: {metadata: {name: x}, spec: {}}}}
        - {name: h, downwardAPI: {items: [{path: p}, {path: q, fieldRef: {fieldPath: spec.nodeName}}, {path: r, resourceFieldRef: {resource: limits.cpu}}]}}
        - {name: i, hostPath: {}}
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers: *cs
        volumes:
        - name: a
          projected:
            sources:
            - {secret: {name: s, items: [{key: k, path: p}]}}
            - {configMap: {name: m, items: [{key: k, path: p}]}}
            - {secret: {}, configMap: {name: m}}
            - {serviceAccountToken: {expirationSeconds: 60}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, volumes: [{name: a, image: {reference: "app:1"}}]}}}

- name: requests may not exceed limits, and resources need proper names
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {requests: {cpu: 2}, limits: {cpu: 1}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {limits: {gpu: 1}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {requests: {example.com/gpu: 500m}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {requests: {example.com/gpu: 1}, limits: {example.com/gpu: 2}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {limits: {hugepages-2Mi: 2Mi}, claims: [{name: x}]}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {resourceClaims: [{name: x}], containers: [{<<: *c, resizePolicy: [{resourceName: disk, restartPolicy: Now}]}]}}}

- name: a Pod's own resources complete its requests and decide its QoS class
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {resources: {limits: {cpu: 1, memory: 1Gi}}, containers: *cs}}, only: &own [spec.resources, status]}
  - {POST: *pods, body: {metadata: &b {name: b}, spec: {resources: {limits: {cpu: 1}}, containers: [{<<: *c, resources: {requests: {cpu: 100m}}}]}}, only: *own}
  - {POST: *pods, body: {metadata: {name: c}, spec: {resources: {requests: {cpu: 1}}, containers: [{<<: *c, resources: {requests: {cpu: 2}}}]}}}

- name: a probe or a hook has one handler and sensible numbers
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, livenessProbe: {successThreshold: 2}, readinessProbe: {exec: {}, tcpSocket: {port: 1}, periodSeconds: -1, terminationGracePeriodSeconds: 1}, startupProbe: {grpc: {}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, livenessProbe: {httpGet: {port: "8080", scheme: http, httpHeaders: [{name: a b, value: v}]}}, lifecycle: {postStart: {}, preStop: {sleep: {seconds: 60}}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, initContainers: [{name: i, image: x, readinessProbe: &probe {tcpSocket: {port: 1}}, lifecycle: {}}, {name: j, image: x, restartPolicy: Never}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, initContainers: [{name: i, image: "x:1", readinessProbe: *probe, restartPolicy: Always}]}}, only: [spec.initContainers]}

- name: security contexts are checked
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, securityContext: {runAsUser: -1, privileged: true, allowPrivilegeEscalation: false, procMount: Unmasked, seccompProfile: {type: Localhost}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, hostPID: true, shareProcessNamespace: true, securityContext: {fsGroup: -1, supplementalGroups: [-1], fsGroupChangePolicy: Never, sysctls: [{name: A, value: v}, {name: a.b, value: v}, {name: a.b, value: v}], seccompProfile: {type: RuntimeDefault, localhostProfile: p}, appArmorProfile: {type: Mine}}}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, hostUsers: false, hostNetwork: true, hostPID: true}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, securityContext: {runAsUser: 1}}], os: {name: windows}, securityContext: {fsGroup: 1}}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, os: {name: plan9}}}}

- name: affinities, tolerations and spread constraints are checked
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, tolerations: [{value: v}, {key: k, operator: Exists, value: v}, {key: k, operator: In, effect: Soon}, {key: k, tolerationSeconds: 1}, {key: a b, value: a b}]}}}
  - POST: *pods
    body:
      metadata: *a
      spec:
        containers: *cs
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}
            preferredDuringSchedulingIgnoredDuringExecution:
            - preference:
                matchExpressions: [{key: k, operator: In}, {key: k, operator: Exists, values: [v]}, {key: k, operator: Gt}, {key: k, operator: Is}]
                matchFields: [{key: k, operator: In}]
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: [{namespaces: [A], matchLabelKeys: [k]}]
            preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, podAffinityTerm: {topologyKey: k, labelSelector: {matchExpressions: [{key: k, operator: Is}]}}}]
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, topologySpreadConstraints: [{}, &spread {maxSkew: 1, topologyKey: k, whenUnsatisfiable: ScheduleAnyway}, {<<: *spread, minDomains: 0, nodeTaintsPolicy: Obey}]}}}

- name: label keys of affinities and spread constraints become expressions
  steps:
  - POST: *pods
    body:
      metadata: {name: a, labels: {k: v, l: w}}
      spec:
        containers: *cs
        topologySpreadConstraints: [{<<: *spread, labelSelector: {}, matchLabelKeys: [k, m]}]
        affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: t, labelSelector: {}, matchLabelKeys: [k], mismatchLabelKeys: [l]}]}}
    only: [spec.affinity, spec.topologySpreadConstraints]

- name: names, DNS settings and gates are checked
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, serviceAccountName: A, nodeName: B, hostname: a.b, subdomain: C, activeDeadlineSeconds: 0, nodeSelector: {k: a b}, hostAliases: [{ip: x, hostnames: [D]}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, dnsPolicy: None}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, dnsConfig: {nameservers: [192.0.2.1, 192.0.2.2, 192.0.2.3, x], searches: [A, _a.b.], options: [{}]}}}}
  - {POST: *pods, body: {metadata: {name: a, annotations: {controller.kubernetes.io/pod-deletion-cost: x}}, spec: {containers: *cs, nodeName: node, readinessGates: [{conditionType: a b}], schedulingGates: [{name: g}, {name: g}]}}}

- name: a Pod draws warnings for what is deprecated or repeated
  steps:
  - POST: *pods
    body:
      metadata: {name: a.b, annotations: {scheduler.alpha.kubernetes.io/critical-pod: ""}}
      spec:
        nodeSelector: {beta.kubernetes.io/os: linux, node-role.kubernetes.io/master: ""}
        imagePullSecrets: [{name: s}, {name: s}, {}]
        hostAliases: [{ip: 192.0.2.1}, {ip: 192.0.2.1}, {ip: 192.0.02.1}]
        topologySpreadConstraints: [*spread]
        terminationGracePeriodSeconds: -5
        volumes: [{name: v, gitRepo: {repository: r}}]
        containers:
        - {<<: *c, env: [{name: A}, {name: A}], resources: {limits: {memory: 100m}}, ports: [{name: p, containerPort: 80}, {containerPort: 80}]}
        - {name: d, image: "app:1", ports: [{name: p, containerPort: 81}, {containerPort: 81, hostPort: 81}]}
    only: [spec.terminationGracePeriodSeconds]

- name: an AppArmor annotation sets the container's profile
  steps:
  - {POST: *pods, body: {metadata: {name: a, annotations: {container.apparmor.security.beta.kubernetes.io/c: runtime/default}}, spec: {containers: *cs}}, only: [metadata.annotations, spec.containers.0.securityContext]}

- name: a Pod's deadline may only shrink, and other fields may not change
  wording: ["1.34", "1.37"]
  steps:
  - &create {POST: *pods, body: {metadata: *a, spec: {containers: *cs}}, only: &name [metadata.name]}
  - {PATCH: &pod "${core}/pods/a", type: merge, body: {spec: {activeDeadlineSeconds: 10}}, only: [metadata.generation]}
  - {PATCH: *pod, type: merge, body: {spec: {activeDeadlineSeconds: 20}}}
  - {PATCH: *pod, type: merge, body: {spec: {activeDeadlineSeconds: null}}}
  - {PATCH: *pod, type: merge, body: {spec: {nodeName: node}}}
  - {PATCH: *pod, type: merge, body: {spec: {nodeSelector: {k: v}, hostNetwork: true, volumes: [{name: v, configMap: {name: m}}]}}}
  - {PATCH: *pod, type: strategic, body: {spec: {containers: [{name: c, resources: {limits: {cpu: 1}}, livenessProbe: {httpGet: {port: 80}}, ports: [{containerPort: 80}]}]}}}
  - {PATCH: *pod, type: strategic, body: {spec: {containers: [{name: c, image: ""}]}}}

- name: a gated Pod may narrow its placement and lose gates, but not gain one
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, schedulingGates: [{name: g}], nodeSelector: {k: v}}}, only: [status]}
  - {PATCH: *pod, type: merge, body: {spec: {nodeSelector: {l: w}}}, only: [spec.nodeSelector]}
  - {PATCH: *pod, type: merge, body: {spec: {nodeSelector: {k: w}}}}
  - {PATCH: *pod, type: merge, body: {spec: {schedulingGates: [{name: h}]}}}
  - {PATCH: *pod, type: merge, body: {spec: {schedulingGates: null}}, only: [metadata.generation, status]}
  - {POST: "${core}/bindings", body: {metadata: {name: a, labels: {k: v}}, target: {name: node}}}
  - {GET: *pod, only: [metadata.labels, metadata.generation, spec.nodeName, status]}

- name: a Pod's status is checked
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, restartPolicy: Never}}, only: *name}
  - {PATCH: &status "${core}/pods/a/status", type: merge, body: {status: {podIP: x}}}
  - {PATCH: *status, type: merge, body: {status: {podIPs: [{ip: 192.0.2.1}, {ip: 192.0.2.2}]}}}
  - {PATCH: *status, type: merge, body: {status: {qosClass: Guaranteed, nominatedNodeName: A, conditions: [{type: a b, status: "True"}]}}}
  - {PATCH: *status, type: merge, body: {status: {hostIP: 192.0.2.1, phase: Odd, containerStatuses: [{name: c, state: {terminated: {exitCode: 0}}}]}}, only: [status]}
  - {PATCH: *status, type: merge, body: {status: {containerStatuses: [{name: c, state: {running: {}}}]}}}
  - {PUT: *status, body: {metadata: *a}, only: [status]}

- name: ephemeral containers are added through their subresource, and then stay
  steps:
  - *create
  - {PATCH: &ephemeral "${core}/pods/a/ephemeralcontainers", type: strategic, body: {metadata: {labels: {k: v}}, spec: {hostname: h, ephemeralContainers: [{name: e, image: x}]}}, only: [metadata.labels, metadata.generation, spec.hostname, spec.ephemeralContainers]}
  - {PATCH: *ephemeral, type: merge, body: {spec: {ephemeralContainers: null}}}
  - {PATCH: *ephemeral, type: strategic, body: {spec: {ephemeralContainers: [{name: c, image: x, targetContainerName: z, ports: [{containerPort: 1}]}]}}}

- name: a resize changes cpu and memory within the QoS class
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}, only: *name}
  - {PATCH: &resize "${core}/pods/a/resize", type: strategic, body: {spec: {containers: [{name: c, image: other, resources: {requests: {cpu: 2}}}]}}, only: [metadata.generation, spec.containers]}
  - {PATCH: *resize, type: strategic, body: {spec: {containers: [{name: c, resources: {limits: {cpu: 2, memory: 1Gi}}}]}}}
  - {PATCH: *resize, type: strategic, body: {spec: {containers: [{name: c, resources: {requests: {cpu: null}}}]}}}
  - {PATCH: *resize, type: strategic, body: {spec: {containers: [{name: c, resources: {requests: {ephemeral-storage: 1Gi}}}]}}}

- name: a binding names its Pod and a target, and the Pod must not be going
  steps:
  - {POST: *pods, body: {metadata: {name: a, finalizers: [example.com/f]}, spec: {containers: *cs}}, only: *name}
  - {POST: &binding "${core}/pods/a/binding", body: {metadata: *b, target: {name: node}}}
  - {POST: *binding, body: {metadata: *a, target: {}}}
  - {DELETE: *pod, only: *name}
  - {POST: *binding, body: {metadata: *a, target: {name: node}}}

- name: an eviction spends a disruption of its budget, and is refused when none is left
  steps:
  - {POST: *pods, body: {metadata: {name: a, labels: {k: v}}, spec: &placed {nodeName: node, containers: *cs}}, only: *name}
  - {POST: *pods, body: {metadata: {name: b, labels: {k: v}}, spec: *placed}, only: *name}
  - {PATCH: *status, type: merge, body: &ready {status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}, only: *name}
  - {PATCH: "${core}/pods/b/status", type: merge, body: *ready, only: *name}
  - {POST: &budgets "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets", body: {metadata: *a, spec: &budget {minAvailable: 1, selector: {matchLabels: {k: v}}}}, only: *name}
  - &evict {POST: "${core}/pods/a/eviction", body: &eviction {apiVersion: policy/v1, kind: Eviction, metadata: *a}}
  - {PATCH: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a/status", type: merge, body: {status: {observedGeneration: 1, disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}}, only: *name}
  - {POST: "${core}/pods/a/eviction?dryRun=All", body: *eviction}
  - {GET: *pod, only: [metadata.deletionTimestamp, status.conditions]}
  - *evict
  - {GET: "/apis/policy/v1/namespaces/${ns}/poddisruptionbudgets/a", only: [status]}
  - &evict-b {POST: "${core}/pods/b/eviction", body: {<<: *eviction, metadata: *b}}
  - {POST: *budgets, body: {metadata: *b, spec: *budget}, only: *name}
  - *evict-b
  - {POST: "${core}/pods/b/eviction", body: *eviction}

- name: an eviction heeds its preconditions
  steps:
  - {POST: *pods, body: {metadata: *a, spec: *placed}, only: *name, as: pod}
  - {POST: "${core}/pods/a/eviction", body: {<<: *eviction, deleteOptions: {preconditions: {uid: 11111111-1111-1111-1111-111111111111}}}}
  - {GET: *pod, only: [metadata.deletionTimestamp, status.conditions]}
  - {POST: "${core}/pods/a/eviction", body: {<<: *eviction, deleteOptions: {preconditions: {uid: "${pod.metadata.uid}"}}}}

- name: a Pod's priority comes from its class alone
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, priorityClassName: missing}}}
  - {POST: *pods, body: {metadata: {generateName: a-}, spec: {containers: *cs, priority: 5}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, preemptionPolicy: Never}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, priorityClassName: system-node-critical, tolerations: [{operator: Exists}]}}, only: [spec.priority, spec.preemptionPolicy, spec.tolerations]}

- name: a RuntimeClass adds its overhead and placement to a Pod
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, runtimeClassName: missing}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, overhead: {cpu: 1}}}}
  - {POST: /apis/node.k8s.io/v1/runtimeclasses, body: {metadata: {name: "${ns}"}, handler: h, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {k: v}, tolerations: [{key: k, operator: Exists}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, runtimeClassName: "${ns}"}}, until: {code: 201}, only: [spec.overhead, spec.nodeSelector, spec.tolerations]}
  - {POST: *pods, body: {metadata: *b, spec: {containers: *cs, runtimeClassName: "${ns}", nodeSelector: {k: w}}}}
  - {PATCH: "/apis/node.k8s.io/v1/runtimeclasses/${ns}", type: merge, body: {handler: H}}
  - {DELETE: "/apis/node.k8s.io/v1/runtimeclasses/${ns}"}

- name: a LimitRange gives containers defaults and bounds
  steps:
  - POST: ${core}/limitranges
    body:
      metadata: *a
      spec:
        limits:
        - {type: Container, max: {cpu: 2}, min: {cpu: 100m}, defaultRequest: {cpu: 1, memory: 1Mi}, maxLimitRequestRatio: {cpu: 4}}
        - {type: Pod, max: {cpu: 3}}
        - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, initContainers: [{name: i, image: "x:1"}]}}, only: [metadata.annotations, spec.containers.0.resources, status.qosClass]}
  - {POST: *pods, body: {metadata: *b, spec: {containers: [{<<: *c, resources: {limits: {cpu: 4}, requests: {cpu: 50m}}}]}}}
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: *a, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}

- name: a namespace's Pod Security level refuses or warns
  steps:
  - {PATCH: "${core}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: strict}}}}
  - {PATCH: "${core}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: restricted}}}, only: *name}
  - POST: ${core}/pods?dryRun=All
    until: {code: 403}
    body:
      metadata: *a
      spec: &loose
        hostNetwork: true
        hostPID: true
        securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}], seccompProfile: {type: Unconfined}, runAsUser: 0, runAsNonRoot: false}
        volumes: [{name: v, hostPath: {path: /}}, {name: w, nfs: {server: s, path: /}}]
        containers:
        - {<<: *c, securityContext: {privileged: true, capabilities: {add: [SYS_ADMIN, CHOWN]}}, ports: [{containerPort: 80}]}
        - {name: d, image: "app:1", securityContext: {privileged: true, runAsUser: 0, appArmorProfile: {type: Unconfined}, seLinuxOptions: {user: u}}}
  - *create
  - {POST: "${core}/podtemplates", body: {metadata: *a, template: {spec: *loose}}, only: *name}
  - POST: *pods
    body: {metadata: *b, spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, containers: [{<<: *c, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}
    only: *name
  - {PATCH: "${core}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}, only: *name}
  - {POST: "${core}/pods?dryRun=All", until: {code: 403}, body: {metadata: {name: c}, spec: {containers: *cs}}}
  - {PATCH: *pod, type: merge, body: {metadata: {labels: {k: v}}}, only: *name}

- name: huge pages, a Pod's own limits, overhead and Windows options are checked
  steps:
  - {POST: *pods, body: {metadata: *a, spec: {containers: [{<<: *c, resources: {limits: {cpu: 1, hugepages-2Mi: 3Mi}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {resources: {limits: {cpu: 1}}, containers: [{<<: *c, resources: {limits: {cpu: 2}, requests: {cpu: 1}}}]}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, overhead: {cpu: "-1"}}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, securityContext: {windowsOptions: {hostProcess: true, gmsaCredentialSpecName: A, runAsUserName: ""}}}}}
  - {POST: *pods, body: {metadata: *a, spec: {containers: *cs, volumes: [{name: a, csi: {driver: d, nodePublishSecretRef: {}}}, {name: b, hostPath: {type: Folder}}]}}}

- name: fields of features that are off are dropped from a Pod and its status
  steps:
  - POST: *pods
    body:
      metadata: *a
      spec:
        hostnameOverride: h
        volumes: [{name: i, image: {reference: "app:1"}}, {name: p, projected: {sources: [{clusterTrustBundle: {name: b, path: p}}]}}]
        containers: [{<<: *c, restartPolicy: Never, lifecycle: {stopSignal: SIGINT}, volumeMounts: [{name: i, mountPath: /i}]}]
  - {PATCH: *status, type: merge, body: {status: {extendedResourceClaimStatus: {resourceClaimName: c}}}, only: [status]}
  - {PATCH: *status, type: merge, body: {status: {resourceClaimStatuses: [{name: c}], conditions: [{type: T, observedGeneration: -1}]}}}
