# The corners of CustomResourceDefinitions: what they may not say, their conditions and their end.
# `only: *causes` leaves out the summary message, which lists several causes in no fixed order.
crds:
  widget: &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec: &spec
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, kind: Widget, shortNames: [wg, wd]}
      versions:
      - &v1
        name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec: {type: object, properties: {size: {type: integer}, labels: {type: object, additionalProperties: {type: string}}}}
  two-defaults:
    <<: *crd
    spec:
      <<: *spec
      versions:
      - <<: *v1
        schema: {openAPIV3Schema: {type: object, properties: {shape: {type: string}, color: {type: string, default: red}}}}
      - &v2
        name: v2
        served: true
        storage: false
        schema: {openAPIV3Schema: {type: object, properties: {shape: {type: string, default: round}, color: {type: string}}}}

cases:
- name: a definition needs a group, a scope, names and a schema
  steps:
  - POST: ${crds}
    body: {<<: *crd, spec: {versions: [{name: V1, storage: true}]}}
    only: &causes [kind, reason, details]
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, scope: Global, preserveUnknownFields: true, names: {plural: widgets, singular: A, kind: A b, listKind: A b, shortNames: [W], categories: ["1"]}}}
    only: *causes

- name: the group and plural never change, nor the scope and kind once established
  crds: [widget]
  steps:
  - &established
    GET: ${crds}/widgets.${group}
    until: {body.status.conditions.1.status: "True"}
    only: [status]
  - PATCH: ${crds}/widgets.${group}
    type: merge
    body: {spec: {group: "x.${group}", scope: Cluster, names: {plural: gadgets, kind: Gadget}}}
    only: *causes

- name: subresources, columns and warnings are checked, under the spec where all versions agree
  steps:
  - POST: ${crds}
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - &faulty
          <<: *v1
          deprecationWarning: soon
          subresources: {scale: {specReplicasPath: .status.size, statusReplicasPath: status.size, labelSelectorPath: .selector}}
          additionalPrinterColumns: [{name: "", type: "", jsonPath: ""}, {name: Size, type: int, format: big, jsonPath: spec.size}]
          selectableFields: [{jsonPath: ""}, {jsonPath: spec.size}, {jsonPath: ".spec['size']"}, {jsonPath: .spec.}, {jsonPath: .spec.labels.a}, {jsonPath: .spec.labels.a}]
    only: *causes
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, versions: [*faulty, {<<: *v1, name: v2, storage: false, deprecated: true, deprecationWarning: "a\nb"}]}}
    only: *causes

- name: a conversion webhook needs the Webhook strategy, an https address and a known review version
  steps:
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: None, webhook: {conversionReviewVersions: [v1], clientConfig: {url: "https://127.0.0.1"}}}}}
    only: *causes
  - {POST: "${crds}", body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: Webhook}}}, only: *causes}
  - {POST: "${crds}", body: {<<: *crd, spec: {<<: *spec, conversion: {}}}, only: *causes}
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v2, v2, V], clientConfig: {url: "http://me@127.0.0.1/a?b#c"}}}}}
    only: *causes
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, port: 0, path: "x//B"}}}}}}
    only: *causes
  - POST: ${crds}?dryRun=All
    body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: b}}}}}}
    only: [spec.conversion]

- name: a definition whose caBundle holds no certificate is not established
  steps:
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: {name: a, namespace: b}}}}}}
    only: [metadata.name]
  - {GET: "${crds}/widgets.${group}", until: {body.status.conditions.1.reason: InvalidCABundle}, only: [status]}

- name: the extensions must fit the types that they mark
  steps:
  - POST: ${crds}
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - <<: *v1
          schema:
            openAPIV3Schema:
              type: object
              nullable: true
              properties:
                kind: {type: integer}
                a: {type: string, x-kubernetes-list-type: bag, x-kubernetes-map-type: flat, x-kubernetes-list-map-keys: [a]}
                b: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k, k], items: {type: object, nullable: true, properties: {k: {type: object, nullable: true}}}}
                c: {type: array, x-kubernetes-list-type: set, items: {type: array, x-kubernetes-list-type: set, items: {type: "null"}}}
                d: {x-kubernetes-embedded-resource: true, x-kubernetes-int-or-string: true, additionalProperties: true}
                e: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: string}}
    only: *causes

- name: alternatives may only constrain what is declared outside them
  steps:
  - POST: ${crds}
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - <<: *v1
          schema:
            openAPIV3Schema:
              type: object
              anyOf: [{description: d, nullable: true, default: {}, properties: {missing: {}, metadata: {}, port: {items: {}}}}]
              not: {additionalProperties: true, x-kubernetes-preserve-unknown-fields: true}
              properties:
                port: {x-kubernetes-int-or-string: true, allOf: [{anyOf: [{type: integer}, {type: string}]}, {pattern: "a**"}]}
                p: {type: string, pattern: "(a"}
                q: {type: string, pattern: "[a"}
                r: {type: string, pattern: '\1'}
                s: {type: string, pattern: "a{1001}"}
                t: {type: string, pattern: "(?<name>a)"}
                u: {type: string, pattern: "(?<=a)b"}
                v: {type: string, pattern: '\u0041'}
    only: *causes

- name: some keywords of JSON Schema are not supported
  steps:
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, $schema: "http://json-schema.org/draft-04/schema#"}}}]}}
  - POST: ${crds}
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - <<: *v1
          schema:
            openAPIV3Schema:
              id: a
              definitions: {a: {}}
              patternProperties: {a: {}}
              properties: {a: {items: [{}], additionalItems: true, dependencies: {a: [b]}, x-kubernetes-preserve-unknown-fields: false}}
    only: *causes
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, minProperties: 1}}}]}}
    only: [reason, details.causes.0.field, details.causes.0.reason, details.causes.1]

- name: defaults may not reach the root's metadata, and must leave embedded metadata valid
  steps:
  - POST: ${crds}
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - <<: *v1
          schema:
            openAPIV3Schema:
              type: object
              properties:
                metadata: {type: object, properties: {name: {type: string, default: a}}}
                part:
                  type: object
                  x-kubernetes-embedded-resource: true
                  default: {kind: Part}
                  properties: {kind: {type: string, default: a b}, metadata: {type: object, properties: {name: {type: string, default: a/b}}}}
                list: {type: array, items: {type: integer, maximum: 1}, default: [2]}
    only: *causes

- name: a string format that nothing checks draws a warning when it is introduced
  steps:
  - POST: ${crds}
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {a: {type: string, format: colour}, b: {type: integer, format: huge}, d: {type: string, format: k8s-short-name}}}}}]}}
    only: [metadata.name]
  - PATCH: ${crds}/widgets.${group}
    type: json
    body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/c, value: {type: string, format: int32}}]
    only: [metadata.generation]

- name: names that are free are accepted beside short names that are taken
  crds: [widget]
  steps:
  - POST: ${crds}
    body: {<<: *crd, metadata: {name: "gadgets.${group}"}, spec: {<<: *spec, names: {plural: gadgets, kind: Gadget, shortNames: [wg, gd, widget], categories: [all]}}}
    only: [status]
  - {GET: "${crds}/gadgets.${group}", until: {body.status.conditions.0.reason: ShortNamesConflict}, only: [status]}
  - {PATCH: "${crds}/gadgets.${group}", type: merge, body: {spec: {names: {shortNames: [gd]}}}, only: [metadata.generation]}
  - {GET: "${crds}/gadgets.${group}", until: {body.status.conditions.1.status: "True"}, only: [status]}

- name: a version's defaults apply when it is written, and the storage version's when it is read
  crds: [two-defaults]
  steps:
  - {POST: "${custom}/widgets", body: &a {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}}}
  - {GET: "/apis/${group}/v2/namespaces/${ns}/widgets/a"}
  - {PATCH: "/apis/${group}/v2/namespaces/${ns}/widgets/a", type: merge, body: {metadata: {labels: {x: y}}}}
  - {POST: "/apis/${group}/v2/namespaces/${ns}/widgets", body: {<<: *a, apiVersion: "${group}/v2", metadata: {name: b}}}

- name: a terminating definition refuses new objects and waits for the finalizers of the old
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {name: a, finalizers: [example.com/f]}}}
  - {DELETE: "${crds}/widgets.${group}", only: [metadata, status]}
  - {GET: "${crds}/widgets.${group}", until: {body.status.conditions.2.reason: InstanceDeletionInProgress}, only: [status]}
  - {GET: "${custom}/widgets/a", until: {body.metadata.deletionGracePeriodSeconds: 0}, only: [metadata.finalizers]}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {name: b}}}
  - {GET: "/apis/${group}/v1", until: {body.resources.0.verbs.4: watch}, only: [resources.0.verbs]}
  - {DELETE: "${crds}/widgets.${group}", only: [kind, metadata.finalizers]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {metadata: {finalizers: null}}, only: [metadata.name]}
  - {GET: "${crds}/widgets.${group}", until: {code: 404}}

- name: selectable fields must differ between versions just where the schemas do
  steps:
  - POST: ${crds}?dryRun=All
    body:
      <<: *crd
      spec:
        <<: *spec
        versions:
        - {<<: *v1, selectableFields: &shape [{jsonPath: .shape}], schema: {openAPIV3Schema: {type: object, properties: {shape: {type: string}}}}}
        - {<<: *v2, selectableFields: *shape}
    only: *causes
  - POST: ${crds}?dryRun=All
    body: {<<: *crd, spec: {<<: *spec, versions: [*v1, {<<: *v2, selectableFields: *shape}]}}
    only: [kind]

- name: an object keeps its stored version until it is next written
  crds: [two-defaults]
  steps:
  - {POST: "${custom}/widgets", body: *a}
  - PATCH: ${crds}/widgets.${group}
    type: json
    body: [{op: replace, path: /spec/versions/0/storage, value: false}, {op: replace, path: /spec/versions/1/storage, value: true}]
    only: [status.storedVersions]
  - {POST: "${custom}/widgets?dryRun=All", body: {<<: *a, metadata: {name: b}}, until: {body.shape: round}}
  - {GET: "${custom}/widgets/a"}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {}}

- name: a storage version that is not served still holds the objects
  crds: [two-defaults]
  steps:
  - {POST: "${custom}/widgets", body: *a}
  - {PATCH: "${crds}/widgets.${group}", type: json, body: [{op: replace, path: /spec/versions/0/served, value: false}], only: [metadata.generation]}
  - {GET: "${custom}/widgets/a", until: {code: 404}}
  - {PATCH: "/apis/${group}/v2/namespaces/${ns}/widgets/a", type: merge, body: {color: blue}}
  - {GET: "/apis/${group}", until: {body.preferredVersion.version: v2, body.versions.1: null}}
  - {DELETE: "${crds}/widgets.${group}", only: [kind]}
  - {GET: "${crds}/widgets.${group}", until: {code: 404}}

- name: a definition that serves no version can be deleted with its objects
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets", body: *a}
  - {PATCH: "${crds}/widgets.${group}", type: json, body: [{op: replace, path: /spec/versions/0/served, value: false}], only: [metadata.generation]}
  - {GET: "${custom}/widgets/a", until: {code: 404}}
  - {DELETE: "${crds}/widgets.${group}", only: [kind]}
  - {GET: "${crds}/widgets.${group}", until: {code: 404}}
  - {POST: "${crds}", body: *crd, only: [kind]}
  - {GET: "${custom}/widgets", until: {code: 200}}

- name: a finalizer of its own keeps a definition after its objects are gone
  crds: [widget]
  steps:
  - *established
  - {PATCH: "${crds}/widgets.${group}", type: merge, body: {metadata: {finalizers: [example.com/f]}}, only: [metadata.generation]}
  - {DELETE: "${crds}/widgets.${group}?propagationPolicy=Foreground", only: [metadata.finalizers]}
  - {GET: "${crds}/widgets.${group}", until: {body.status.conditions.2.status: "False"}, only: [status, metadata.finalizers]}
  - {GET: "/apis/${group}/v1", until: {body.resources.0.verbs: {contains: create}}, only: [resources.0.verbs]}
  - {POST: "${custom}/widgets?dryRun=All", body: *a}
  - {DELETE: "${crds}/widgets.${group}", only: [metadata]}
  - {PATCH: "${crds}/widgets.${group}", type: merge, body: {metadata: {finalizers: null}}, only: [kind]}
  - {GET: "${crds}/widgets.${group}", until: {code: 404}}

- name: an approved definition in a protected group says so in a condition
  steps:
  - POST: ${crds}
    body: {<<: *crd, metadata: {name: "widgets.${ns}.k8s.io", annotations: {api-approved.kubernetes.io: soon}}, spec: &protected {<<: *spec, group: "${ns}.k8s.io"}}
  - POST: ${crds}
    body: {<<: *crd, metadata: {name: "widgets.${ns}.k8s.io", annotations: {api-approved.kubernetes.io: "https://example.com/1"}}, spec: *protected}
    only: [kind]
  - {PATCH: "${crds}/widgets.${ns}.k8s.io", type: merge, body: {metadata: {annotations: null}}}

- name: a definition is stored without its empty parts and unknown keywords
  steps:
  - POST: ${crds}?dryRun=All
    body:
      <<: *crd
      status: {storedVersions: [v0], acceptedNames: {plural: x, kind: X}}
      spec:
        <<: *spec
        preserveUnknownFields: false
        conversion: {strategy: None, webhook: {conversionReviewVersions: []}}
        versions:
        - <<: *v1
          subresources: {}
          additionalPrinterColumns: []
          schema:
            openAPIV3Schema:
              type: object
              required: []
              readOnly: true
              properties:
                a: {type: number, minimum: 1.0, default: null, nullable: false, example: {x: 1}, enum: []}
                b: {type: array, items: {type: string, deprecated: true}}
                c: {type: object, properties: {}, additionalProperties: {type: string, const: x}}
  - POST: ${crds}?dryRun=All
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: [object, "null"]}}}]}}
  - POST: ${crds}?dryRun=All
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {a: null, b: {type: array, items: []}}}}}]}}
    only: *causes
  - {POST: "${crds}?dryRun=All", body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {}}]}}}

- name: a status subresource that is added later takes over the status
  crds: [two-defaults]
  steps:
  - {POST: "${custom}/widgets", body: *a}
  - {GET: "${custom}/widgets/a/status"}
  - {PATCH: "${crds}/widgets.${group}", type: json, body: [{op: add, path: /spec/versions/0/subresources, value: {status: {}}}], only: [metadata.generation]}
  - {GET: "${custom}/widgets/a/status", until: {code: 200}}
  - {GET: "/apis/${group}/v2/namespaces/${ns}/widgets/a/status"}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: {status: {x: 1}, color: blue}}

- name: a body of another kind, or with malformed metadata, is refused
  crds: [widget]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, kind: Gadget, spec: {size: x}, extra: 1}}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {name: a, labels: {x: 1}}}}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: a}}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: null}}
  - {POST: "${custom}/widgets?fieldValidation=Strict", body: {<<: *a, metadata: {name: a, z: 1}, spec: {b: 1, a: 1}, extra: 1}}
  - {POST: "${custom}/widgets", body: *a}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {kind: Gadget}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {apiVersion: "${group}/v2"}}
