# Kinds, fields and checks that differ between releases.
crds:
  numbers:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "samples.${group}"}
    spec: &samples
      group: ${group}
      scope: Namespaced
      names: {plural: samples, kind: Sample}
      versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              small: {type: array, items: {type: integer, format: int32}}
              large: {type: array, items: {type: integer, format: int64}}
              real: {type: array, items: {type: number, format: float}}
              odd: {type: integer, format: uint8}
              pairs: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}

shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &meta {name: "${ns}"}
- &main {name: main, image: "a:1"}
- &try-pod {POST: "${core}/pods?dryRun=All", only: [spec, details.causes]}
- &judge-pod {POST: "${core}/pods?dryRun=All", only: [message]}
- &table {Accept: "application/json;as=Table;v=v1;g=meta.k8s.io"}
- &time "2020-01-01T00:00:00Z"
- &authority "-----BEGIN CERTIFICATE-----\nMIIBMDCB46ADAgECAhQDAjWId2b3V1il+TZfjqtntKPm0zAFBgMrZXAwDTELMAkG\nA1UEAwwCY2EwIBcNMjcwMTAxMDAyNTU3WhgPMjEyNjEyMDgwMDI1NTdaMA0xCzAJ\nBgNVBAMMAmNhMCowBQYDK2VwAyEALxQr1SUtb7ywcvdBmxYWDLWrokbNRgjcM+t9\nBeJySfijUzBRMB0GA1UdDgQWBBT1nLKkfobi73pIwZDxr5WDF6flvDAfBgNVHSME\nGDAWgBT1nLKkfobi73pIwZDxr5WDF6flvDAPBgNVHRMBAf8EBTADAQH/MAUGAytl\ncANBAJ2F8tl+ZHqV1yLsEeeoMbo7GahkiqkWEc5vhNRI5e4XMJZfTzvQKqVbqZRG\nTxtKP1QYY6HulfEVN4/lLXwHjAA=\n-----END CERTIFICATE-----\n"
- &leaf "-----BEGIN CERTIFICATE-----\nMIIBLjCB4aADAgECAhQeuBIwxRHrYRORwSLP5UUnHQS81DAFBgMrZXAwDzENMAsG\nA1UEAwwEbGVhZjAgFw0yNzAxMDEwMDI1NTdaGA8yMTI2MTIwODAwMjU1N1owDzEN\nMAsGA1UEAwwEbGVhZjAqMAUGAytlcAMhAAB9KO2EfWPbT+rMXc5bmRMfdRckVr5+\ncjE2V/TUW/1jo00wSzAdBgNVHQ4EFgQUAMWMHWATXRi31recQ19/3fp/28IwHwYD\nVR0jBBgwFoAUAMWMHWATXRi31recQ19/3fp/28IwCQYDVR0TBAIwADAFBgMrZXAD\nQQBFR+jLesAmSPH0P1PPhVUwo6ag99d+FVW7DsuR4mRhV0L+9FxhlUoSFx+eK1rJ\nuqUEDXQFTjXeTgrQl6hca7cL\n-----END CERTIFICATE-----\n"
- &bundles {POST: "/apis/certificates.k8s.io/v1/clustertrustbundles?dryRun=All", only: *why}
- &slices {POST: "/apis/resource.k8s.io/v1/resourceslices?dryRun=All", only: [spec, details.causes]}
- &slice {driver: example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}
- &request {signerName: example.com/a, podName: a, podUID: a, serviceAccountName: a, serviceAccountUID: a, nodeName: a, nodeUID: a,
            stubPKCS10Request: MH8wMwIBADAAMCowBQYDK2VwAyEAAH0o7YR9Y9tP6sxdzluZEx91FyRWvn5yMTZX9NRb/WOgADAFBgMrZXADQQCLhuwKG3yEH6oYY9LPF1JGLtooXulI/0JiEsedhG5dmxa3mkozbE4daLjnyvHIO8JChlFKt1OWkkehueFKtUsO}
- &condition {status: "True", reason: Fine, message: "", lastTransitionTime: *time}

cases:

- name: the release is the server's own
  steps:
  - {GET: /version, only: [major, emulationMinor, minCompatibilityMinor]}
  - {GET: /apis/storagemigration.k8s.io/v1}

- name: a Pod keeps the fields whose gates are on
  steps:
  - <<: *try-pod
    body:
      metadata: {name: a}
      spec:
        hostnameOverride: host
        restartPolicy: Never
        volumes:
        - {name: a, image: {reference: "a:latest"}}
        - {name: b, emptyDir: {}}
        - {name: c, projected: {sources: [{clusterTrustBundle: {name: a, path: a}}, {podCertificate: {signerName: example.com/a, keyType: ED25519, keyPath: b}}]}}
        containers:
        - <<: *main
          restartPolicy: Never
          restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [42]}}]
          env: [{name: A, value: a}]
          volumeMounts: [{name: a, mountPath: /a}]
          lifecycle: {stopSignal: SIGINT}
  - {<<: *try-pod, body: {metadata: {name: a}, spec: {containers: [{<<: *main, resources: {limits: {cpu: 1}}}], resources: {requests: {memory: 1Gi}}}}}

- name: a Pod's newer fields are checked
  since: "1.35"
  steps:
  - <<: *try-pod
    body:
      metadata: {name: a}
      spec:
        hostnameOverride: Not_valid
        hostNetwork: true
        hostAliases: [{ip: 010.0.0.1, hostnames: [a]}]
        tolerations: [{key: a, operator: Gt, value: "1"}]
        volumes: [{name: a, image: {pullPolicy: Sometimes}}, {name: b, configMap: {name: a}}]
        initContainers: [{name: init, image: "a:1", resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
        containers:
        - <<: *main
          restartPolicyRules: [{action: Stop}, {action: RestartAllContainers, exitCodes: {operator: Near}}]
          env: [{name: A, valueFrom: {fileKeyRef: {volumeName: b, path: ../a, key: A}}}]

- name: the lists extension of CEL comes with 1.35
  steps:
  - POST: ${crds}?dryRun=All
    body:
      metadata: {name: "lists.${group}"}
      spec:
        group: ${group}
        scope: Cluster
        names: {plural: lists, kind: Listing}
        versions:
        - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: "[2, 1].sort()[0] == 1"}, {rule: "duration(1) > duration('1s')"}]}}}
    only: *why

- name: the formats of numbers bound them from 1.35
  crds: [numbers]
  steps:
  - {POST: "${crds}?dryRun=All", body: {metadata: {name: "others.${group}"}, spec: {<<: *samples, names: {plural: others, kind: Other}}}, only: *name}
  - &sample {POST: "${custom}/samples?dryRun=All", only: *why, body: {apiVersion: "${group}/v1", kind: Sample, metadata: {name: a}, small: [2147483647, -2147483648], odd: 300}}
  - {<<: *sample, body: {apiVersion: "${group}/v1", kind: Sample, metadata: {name: a}, small: [2147483648], real: [1.0e+39, 1]}}
  - {<<: *sample, body: {apiVersion: "${group}/v1", kind: Sample, metadata: {name: a}, small: [1.5, true, a], large: [1.5, 1.0e+19], real: [true]}}

- name: the newest Pod Security Standard is the release's own
  steps:
  - {PATCH: "/api/v1/namespaces/${ns}", type: merge, body: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}, only: *name}
  - <<: *judge-pod
    body: {metadata: {name: a}, spec: {hostUsers: false, containers: [{<<: *main, securityContext: {procMount: Unmasked, runAsUser: 0}}]}}
    until: {code: 403}
  - <<: *judge-pod
    body: {metadata: {name: a}, spec: {containers: [*main], securityContext: {sysctls: [{name: net.ipv4.tcp_notsent_lowat, value: "1"}]}}}

- name: a Pod gets its Node's zone, and a resize must fit the Node
  steps:
  - POST: /api/v1/nodes
    body: {metadata: {name: "${ns}", labels: {topology.kubernetes.io/zone: a}}, status: {capacity: {cpu: 1, memory: 1Gi}}}
    only: *name
  - {POST: "${core}/pods", body: {metadata: {name: a}, spec: {containers: [{<<: *main, resources: {requests: {cpu: 100m}}}]}}, only: *name}
  - {PATCH: "${core}/pods/a/status", type: merge, body: {status: {nominatedNodeName: b}}, only: *name}
  - {POST: "${core}/pods/a/binding", body: {metadata: {name: a}, target: {kind: Node, name: "${ns}"}}}
  - {GET: "${core}/pods/a", only: [metadata.labels, status.nominatedNodeName]}
  - {PATCH: "${core}/pods/a/resize", type: strategic, body: {spec: {containers: [{name: main, resources: {requests: {cpu: 2}}}]}}, only: [message, details]}
  - {DELETE: "/api/v1/nodes/${ns}", only: [status]}

- name: a suspended Job's resources may change in later releases
  steps:
  - POST: /apis/batch/v1/namespaces/${ns}/jobs
    body: {metadata: {name: a}, spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [*main]}}}}
    only: *name
  - PATCH: /apis/batch/v1/namespaces/${ns}/jobs/a
    type: strategic
    body: {spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}}}
    only: [reason, metadata.generation]

- name: an autoscaler may scale to zero and have a tolerance in later releases
  steps:
  - POST: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers
    body: {metadata: {name: a}, spec: {scaleTargetRef: &target {apiVersion: apps/v1, kind: Deployment, name: a}, minReplicas: 0, maxReplicas: 2}}
    only: *why
  - POST: /apis/autoscaling/v2/namespaces/${ns}/horizontalpodautoscalers
    body: {metadata: {name: b}, spec: {scaleTargetRef: *target, maxReplicas: 2, behavior: {scaleUp: {tolerance: -1}}}}
    only: [details.causes, metadata.generation]

- name: a slice's taints, counters, shared capacity and binding conditions are checked
  steps:
  - <<: *slices
    body:
      metadata: *meta
      spec:
        <<: *slice
        devices:
        - {name: a, taints: [{key: a, effect: NoSchedule}], consumesCounters: [{counterSet: a, counters: {a: {value: 1}}}], bindsToNode: true}
        - {name: b, allowMultipleAllocations: true, capacity: {a: {value: 4, requestPolicy: {default: 2, validRange: {min: 1, step: 1}}}}}
  - <<: *slices
    body:
      metadata: *meta
      spec:
        <<: *slice
        sharedCounters: [{name: a, counters: {A: {value: 1}}}, {name: a}]
        devices:
        - {name: a, taints: [{effect: Never}], consumesCounters: [{}], nodeName: a, bindingConditions: [a, a]}
        - {name: b, capacity: {a: {value: 4, requestPolicy: {}}}, bindingConditions: [a], bindingFailureConditions: [a]}
        - name: c
          allowMultipleAllocations: true
          capacity:
            a: {value: 4, requestPolicy: {default: 3, validValues: [5, 1]}}
            b: {value: 4, requestPolicy: {default: 8, validRange: {min: 1, max: 6, step: 4}}}
            c: {value: 4, requestPolicy: {validRange: {}}}
  - {<<: *slices, body: {metadata: *meta, spec: {<<: *slice, nodeName: null, perDeviceNodeSelection: true, devices: [{name: a}, {name: b, nodeName: a, allNodes: true}]}}}

- name: a trust bundle holds the certificates of authorities, under its signer's name
  since: "1.37"
  steps:
  - {<<: *bundles, body: {metadata: {name: "a:b"}, spec: {trustBundle: text}}}
  - {<<: *bundles, body: {metadata: *meta, spec: {signerName: example.com/a, trustBundle: *leaf}}}
  - {POST: /apis/certificates.k8s.io/v1/clustertrustbundles, body: {metadata: {name: "example.com:${ns}:a"}, spec: {signerName: "example.com/${ns}", trustBundle: *authority}}, as: made}
  - {<<: *bundles, body: {metadata: *meta, spec: {trustBundle: "${made.spec.trustBundle}${made.spec.trustBundle}"}}}
  - {GET: "/apis/certificates.k8s.io/v1/clustertrustbundles?fieldSelector=spec.signerName=example.com/${ns}", headers: *table, only: [rows.0.cells]}
  - {PATCH: "/apis/certificates.k8s.io/v1/clustertrustbundles/example.com:${ns}:a", type: merge, body: {spec: {signerName: null}}, only: *why}
  - {DELETE: "/apis/certificates.k8s.io/v1/clustertrustbundles/example.com:${ns}:a"}

- name: a request for a Pod's certificate is fixed, and gets one verdict
  since: "1.37"
  steps:
  - &ask {POST: "/apis/certificates.k8s.io/v1/namespaces/${ns}/podcertificaterequests", body: {metadata: {name: a}, spec: {maxExpirationSeconds: 60}}, only: *why}
  - {<<: *ask, body: {metadata: {name: a}, spec: {<<: *request, unverifiedUserAnnotations: {a: b}, stubPKCS10Request: YQ==}}}
  - {<<: *ask, body: {metadata: {name: a}, spec: {<<: *request, stubPKCS10Request: MIIBPzCBqQIBADAAMIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQDX3s8+P+zlERGiVJJbQEuyagUHPkG122HnlYeuBDeJ7Pj2qXuQwXahR2E/yHTlaW3AxxSBRuXtIKodapUZ7S8521ggaTd6V1mfOF6sjiSAwolaDVgjwVy/f2bxnJzkNCh/b/iW4qRt7TEC5dJSsKos90BKOBNHRHWJ3HEX+pWOtwIDAQABoAAwDQYJKoZIhvcNAQELBQADgYEAjujuqX3fHhz8xl9hMiRNrEL1d9+TCtmWv+u0vzAoyuBwCx3k8DzE+BjMKXx25DPrbhW2JwK9M6G/+u8iQjzE+CbyzEgXP7+G41t9+kWEpZIjezYqTxoH7OS5hA4fqy6/8fLOqTQ12DMI0AxSIHY7Uw7J6pdHvS2pn4R+eI7GzA8=}}}
  - {<<: *ask, body: {metadata: {name: a}, spec: *request}, only: [spec, status, metadata.generation]}
  - {PATCH: "/apis/certificates.k8s.io/v1/namespaces/${ns}/podcertificaterequests/a", type: merge, body: {spec: {podName: b}}, only: [details.causes.0.field]}
  - &answer {PATCH: "/apis/certificates.k8s.io/v1/namespaces/${ns}/podcertificaterequests/a/status", type: merge, only: [status, details.causes],
             body: {status: {conditions: [{<<: *condition, type: Ready}]}}}
  - {<<: *answer, body: {status: {notBefore: *time}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Issued}]}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Issued}], certificateChain: *authority}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Issued}], certificateChain: *leaf}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Issued}], certificateChain: *leaf, notBefore: *time, notAfter: *time, beginRefreshAt: *time}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Denied}]}}}
  - {<<: *answer, body: {status: {conditions: [{<<: *condition, type: Failed}]}}}
  - {GET: "/apis/certificates.k8s.io/v1/namespaces/${ns}/podcertificaterequests?fieldSelector=spec.podName=a", headers: *table, only: [rows.0.cells]}

- name: a taint rule is dated, and a migration's verdict stands
  since: "1.37"
  steps:
  - {POST: /apis/resource.k8s.io/v1/devicetaintrules, body: {metadata: *meta, spec: {taint: {key: a, effect: None, timeAdded: *time}}}}
  - {PATCH: "/apis/resource.k8s.io/v1/devicetaintrules/${ns}", type: merge, body: {spec: {taint: {effect: NoSchedule}}}}
  - {PATCH: "/apis/resource.k8s.io/v1/devicetaintrules/${ns}", type: merge, body: {spec: {deviceSelector: {driver: "", pool: A}}}, only: *why}
  - {DELETE: "/apis/resource.k8s.io/v1/devicetaintrules/${ns}"}
  - {POST: /apis/storagemigration.k8s.io/v1/storageversionmigrations, body: {metadata: *meta, spec: {resource: {group: apps, resource: nothings}}}}
  - &report {PATCH: "/apis/storagemigration.k8s.io/v1/storageversionmigrations/${ns}/status", type: merge, only: [status, details.causes],
             body: {status: {conditions: [{<<: *condition, type: Succeeded}]}}}
  - {<<: *report, body: {status: {resourceVersion: a, conditions: []}}}
  - {GET: "/apis/storagemigration.k8s.io/v1/storageversionmigrations/${ns}", headers: *table, only: [rows.0.cells]}
  - {DELETE: "/apis/storagemigration.k8s.io/v1/storageversionmigrations/${ns}"}

- name: a webhook for access reviews draws a warning in later releases
  steps:
  - POST: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations?dryRun=All
    body:
      metadata: *meta
      webhooks:
      - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: a}},
         rules: [{apiGroups: [authentication.k8s.io], apiVersions: [v1], operations: [CREATE], resources: [tokenreviews]}]}
    only: *name

- name: the volume sources of cloud and network storage are checked
  steps:
  - <<: *try-pod
    body:
      metadata: {name: a}
      spec:
        containers: [*main]
        volumes:
        - {name: a, awsElasticBlockStore: {volumeID: a, partition: 300}}
        - {name: b, azureDisk: {diskName: a, diskURI: a, kind: Managed, cachingMode: Some}}
        - {name: c, fc: {targetWWNs: [a], wwids: [a]}}
        - {name: d, iscsi: {targetPortal: a, iqn: "iqn.2020-01.com.example:a", lun: 256, chapAuthSession: true, initiatorName: a}}
        - {name: e, flocker: {}}
        - {name: f, quobyte: {registry: a}}
        - {name: g, storageos: {secretRef: {}}}
        - {name: h, scaleIO: {}}

- name: flow control and APIServices are checked
  wording: []
  steps:
  - POST: /apis/flowcontrol.apiserver.k8s.io/v1/flowschemas?dryRun=All
    body:
      metadata: *meta
      spec:
        matchingPrecedence: 1
        rules:
        - {}
        - subjects: [{kind: ServiceAccount, serviceAccount: {name: "*"}, user: {name: a}}, {kind: Robot}]
          resourceRules: [{verbs: ["*", get], apiGroups: [""]}]
          nonResourceRules: [{verbs: [fetch], nonResourceURLs: [a, /a*]}]
    only: *why
  - POST: /apis/flowcontrol.apiserver.k8s.io/v1/prioritylevelconfigurations?dryRun=All
    body: {metadata: *meta, spec: {type: Limited, limited: {lendablePercent: 101, limitResponse: {type: Queue, queuing: {queues: 4}}}}}
    only: *why
  - {POST: "/apis/apiregistration.k8s.io/v1/apiservices?dryRun=All", body: {metadata: *meta, spec: {group: a.example.com, version: v1, service: {}}}, only: *why}
