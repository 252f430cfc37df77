# Checks and defaults of built-in kinds that operators meet now and then.

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &said [message]
- &a {name: a}
- &plain {name: c, image: "app:1"}
- &try-pod {POST: "${core}/pods?dryRun=All", only: *why}
- &roles /apis/rbac.authorization.k8s.io/v1/clusterroles

cases:

- name: only an image reference that parses is taken for latest
  steps:
  - POST: "${core}/podtemplates?dryRun=All"
    body:
      metadata: *a
      template:
        spec:
          containers:
          - {name: a, image: "Example.com:5000/a/b_c__d--e.f"}
          - {name: b, image: "a/B"}
          - {name: c, image: "A/b"}
          - {name: d, image: "a___b"}
          - {name: e, image: "a/-b:latest"}
          - {name: f, image: "a:latest@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: g, image: "a:latest@sha256:0123456789abcdef0123456789abcdef"}
          - {name: h, image: "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
          - {name: i, image: "[2001:db8::1]:5000/a"}
          - {name: j, image: "a:"}
          - {name: k, image: "a//b"}
          - {name: l, image: "<image>"}
          - {name: m, image: "a_b.c/d"}
          - {name: "n", image: "a:b/c"}
          - {name: o, image: "a:latest@md5:0123456789abcdef0123456789abcdef"}
    only: [template.spec.containers.0.imagePullPolicy, template.spec.containers.1.imagePullPolicy, template.spec.containers.2.imagePullPolicy, template.spec.containers.3.imagePullPolicy, template.spec.containers.4.imagePullPolicy, template.spec.containers.5.imagePullPolicy, template.spec.containers.6.imagePullPolicy, template.spec.containers.7.imagePullPolicy, template.spec.containers.8.imagePullPolicy, template.spec.containers.9.imagePullPolicy, template.spec.containers.10.imagePullPolicy, template.spec.containers.11.imagePullPolicy, template.spec.containers.12.imagePullPolicy, template.spec.containers.13.imagePullPolicy, template.spec.containers.14.imagePullPolicy]

- name: a Pod's log is asked for by container
  steps:
  - {POST: "${core}/pods", body: {metadata: *a, spec: {initContainers: [{<<: *plain, name: i}], containers: [*plain, {<<: *plain, name: d}]}}, only: *name}
  - {GET: "${core}/pods/a/log"}
  - {GET: "${core}/pods/a/log?container=x"}
  - {GET: "${core}/pods/a/log?container=i&follow=true&tailLines=5"}
  - {GET: "${core}/pods/a/log?container=c&tailLines=-1&limitBytes=0&sinceSeconds=0"}
  - {GET: "${core}/pods/a/log?container=c&sinceSeconds=1&sinceTime=2024-01-01T00:00:00Z"}
  - {POST: "${core}/pods/a/log", body: {}}
  - {POST: "${core}/pods", body: {metadata: {name: b}, spec: {nodeName: "${ns}", containers: [*plain]}}, only: *name}
  - {GET: "${core}/pods/b/log"}

- name: label keys may not be in a selector already, nor both match and mismatch
  steps:
  - {<<: *try-pod, body: {metadata: {name: a, labels: {x: "1"}}, spec: &keys {containers: [*plain], affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {x: "1"}}, matchLabelKeys: [w, x], mismatchLabelKeys: [w]}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, matchLabelKeys: [w, x], labelSelector: {matchExpressions: [{key: x, operator: Exists}]}}]}}}
  - {<<: *try-pod, body: {metadata: *a, spec: *keys}}
  - {POST: "${core}/podtemplates?dryRun=All", body: {metadata: *a, template: {spec: *keys}}, only: *why}

- name: a gated Pod may add to each term of its node affinity
  steps:
  - {POST: "${core}/pods", body: {metadata: *a, spec: {schedulingGates: [{name: g}], containers: [*plain], affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [&zone {key: zone, operator: Exists}]}]}}}}}, only: *name}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*zone, &gpu {key: gpu, operator: Exists}]}]}}}}}, only: *why}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [*gpu, *zone]}]}}}}}, only: *why}
  - {PATCH: "${core}/pods/a", type: merge, body: {spec: {affinity: null}}, only: *why}

- name: a Pod's own resources are CPU, memory and huge pages
  steps:
  - {<<: *try-pod, body: {metadata: *a, spec: {resources: {limits: {example.com/gpu: 1, things: 1}, requests: {ephemeral-storage: 1}}, containers: [*plain]}}}

- name: a running Pod is resized only if its status reports resources
  steps:
  - {POST: "${core}/pods", body: {metadata: *a, spec: {containers: [{<<: *plain, resources: {requests: {cpu: 1}}}]}}, only: *name}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {status: {containerStatuses: [&running {<<: *plain, imageID: a, state: {running: {}}}]}}, only: *name}
  - &resize {PATCH: "${core}/pods/a/resize", type: strategic, body: {spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}, only: *why}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {status: {containerStatuses: [{<<: *running, resources: {}}]}}, only: *name}
  - *resize

- name: a Pod's search paths have a total length
  steps:
  - {<<: *try-pod, body: {metadata: *a, spec: {containers: [*plain], dnsConfig: {searches: [&long "${group}.${group}.${group}.${group}.${group}.${group}.${group}.${group}.${group}", *long, *long, *long, *long, *long, *long, *long, *long]}}}}

- name: a Service's source ranges may be an annotation
  steps:
  - {POST: &services "${core}/services?dryRun=All", body: {metadata: {name: a, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, all"}}, spec: {ports: [{port: 1}]}}, only: *why}
  - {POST: *services, body: {metadata: {name: a, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: " "}}, spec: {type: LoadBalancer, ports: [{port: 1}]}}, only: *why}
  - {POST: *services, body: {metadata: {name: a, annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: all}}, spec: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.1/24, " 192.0.2.0/24", "2001:DB8::/64"], ports: [{port: 1}]}}, only: *why}

- name: an autoscaler's scaling rules need a policy
  steps:
  - {POST: "/apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers?dryRun=All", body: {metadata: *a, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, behavior: {scaleUp: {policies: []}}}}, only: *why}

- name: a time zone is a name in the time zone database
  steps:
  - {POST: &cron "/apis/batch/v1/namespaces/${ns}/cronjobs?dryRun=All", body: {metadata: *a, spec: &nightly {timeZone: America/Argentina/Salta, schedule: "0 3 * * *", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [*plain]}}}}}}, only: *why}
  - {POST: *cron, body: {metadata: *a, spec: {<<: *nightly, timeZone: europe/lisbon}}, only: *why}
  - {POST: *cron, body: {metadata: *a, spec: {<<: *nightly, timeZone: Europe/../UTC}}, only: *why}
  - {POST: *cron, body: {metadata: *a, spec: {<<: *nightly, timeZone: Etc/GMT+5}}, only: *why}

- name: a claim's attributes class can be cleared until it takes effect
  steps:
  - {POST: "${core}/persistentvolumeclaims", body: {metadata: *a, spec: {accessModes: [ReadWriteOnce], storageClassName: "", volumeAttributesClassName: quick, resources: {requests: {storage: 1Gi}}}}, only: *name}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {phase: Bound}}, only: *name}
  - {PATCH: "${core}/persistentvolumeclaims/a?dryRun=All", type: merge, body: {spec: {volumeAttributesClassName: null}}, only: *why}
  - {PATCH: "${core}/persistentvolumeclaims/a/status", type: merge, body: {status: {currentVolumeAttributesClassName: quick}}, only: *name}
  - {PATCH: "${core}/persistentvolumeclaims/a", type: merge, body: {spec: {volumeAttributesClassName: ""}}, only: *why}

- name: a limit range's ratio must be within its bounds
  steps:
  - {POST: "${core}/limitranges?dryRun=All", body: {metadata: *a, spec: {limits: [{type: Pod, min: {cpu: 500m}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 3}}]}}, only: *why}

- name: an aggregated ClusterRole follows the roles that it selects, in order and without repeats
  managedFields: true
  steps:
  - {POST: *roles, body: {metadata: {name: "${ns}-b", labels: {into: "${ns}"}}, rules: [&get {apiGroups: [""], resources: [pods], verbs: [get]}, {nonResourceURLs: [/a], verbs: [get]}]}, only: *name}
  - {POST: *roles, body: {metadata: {name: "${ns}-a", labels: {into: "${ns}"}}, rules: [{<<: *get, verbs: [list]}, *get]}, only: *name}
  - {POST: *roles, body: {metadata: {name: "${ns}", labels: {into: "${ns}"}}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {into: "${ns}"}}]}, rules: [{<<: *get, verbs: [delete]}]}, only: *name}
  - {GET: &role "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}", until: {body.rules.0.verbs.0: list}}
  - {DELETE: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}-a", only: [status]}
  - {GET: *role, until: {body.rules.0.verbs.0: get}, only: [rules]}
  - {PATCH: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}-b", type: merge, body: {metadata: {labels: null}}, only: *name}
  - {GET: *role, until: {body.rules: null}, only: [rules]}
  - {DELETE: *role, only: [status]}
  - {DELETE: "/apis/rbac.authorization.k8s.io/v1/clusterroles/${ns}-b", only: [status]}
