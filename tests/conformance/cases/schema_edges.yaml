# The corners of custom resources' schemas: formats, numbers, alternatives, nulls and ratcheting.
# `only: *causes` leaves out the summary message, which lists several causes in no fixed order.
crds:
  formats: &crd
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec: &spec
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
      - &v1
        name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  uri: {type: array, items: {type: string, format: uri}}
                  email: {type: array, items: {type: string, format: email}}
                  hostname: {type: array, items: {type: string, format: hostname}}
                  mac: {type: array, items: {type: string, format: mac}}
                  date: {type: array, items: {type: string, format: date}}
                  time: {type: array, items: {type: string, format: datetime}}
                  duration: {type: array, items: {type: string, format: duration}}
                  uuid: {type: array, items: {type: string, format: uuid}}
                  uuid4: {type: array, items: {type: string, format: uuid4}}
                  isbn: {type: array, items: {type: string, format: isbn}}
                  card: {type: array, items: {type: string, format: creditcard}}
                  ssn: {type: array, items: {type: string, format: ssn}}
                  hex: {type: array, items: {type: string, format: hexcolor}}
                  rgb: {type: array, items: {type: string, format: rgbcolor}}
                  bson: {type: array, items: {type: string, format: bsonobjectid}}
                  short: {type: array, items: {type: string, format: k8s-short-name}}
                  long: {type: array, items: {type: string, format: k8s-long-name}}
                  ipv4: {type: array, items: {type: string, format: ipv4}}
                  ipv6: {type: array, items: {type: string, format: ipv6}}
                  cidr: {type: array, items: {type: string, format: cidr}}
                  byte: {type: array, items: {type: string, format: byte}}
  values:
    <<: *crd
    spec:
      <<: *spec
      versions:
      - <<: *v1
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  even: {type: array, items: {type: integer, multipleOf: 2}}
                  tenths: {type: array, items: {type: number, multipleOf: 0.1}}
                  bounded: {type: array, items: {type: number, minimum: 0.5, maximum: 2000000}}
                  levels: {type: array, items: {type: integer, enum: [1, 2]}}
                  modes: {type: array, items: {type: string, nullable: true, enum: [a, null]}}
                  names: {type: array, items: &string {type: string}}
                  closed: {type: object, additionalProperties: false}
                  loose: {type: object, additionalProperties: true}
                  bags: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object, properties: {known: {type: object}}}}
                  sets: {type: object, additionalProperties: {type: array, x-kubernetes-list-type: set, items: *string}}
                  pairs: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: *string}}}
                  parts: {type: object, additionalProperties: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}
                  address:
                    type: object
                    properties: {type: *string, value: *string}
                    oneOf:
                    - properties: {type: {enum: [IP]}, value: {anyOf: [{format: ipv4}, {format: ipv6}]}}
                    - properties: {type: {not: {enum: [IP]}}}
                  either:
                    type: object
                    properties: {a: *string, b: *string}
                    anyOf: [{required: [a]}, {required: [a], properties: {b: {minLength: 3}}}]
  scaled:
    <<: *crd
    spec:
      <<: *spec
      versions:
      - <<: *v1
        subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}}
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  lax:
    <<: *crd
    spec:
      <<: *spec
      versions:
      - <<: *v1
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  name: *string
                  tags: {type: array, items: *string}
                  more: {type: array, x-kubernetes-list-type: set, items: *string}
                  open: {type: object, x-kubernetes-preserve-unknown-fields: true}
                  keyed:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    items: {type: object, required: [name], properties: {name: *string}}

cases:
- name: the uri, email and hostname formats follow Go's parsers
  crds: [formats]
  steps:
  - POST: ${custom}/widgets
    body:
      <<: &a {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}}
      spec:
        uri: ["https://example.com/a b?c=%", /path, "mailto:a@example.com", "*", example.com, "", "http://a b/", "/%zz", "http://[::1]:80", "http://h:x/", "file:///a", "a:", "//h", "http://h#f"]
        email: [a@example.com, A B <a@example.com>, a@b, a, a..b@example.com, '"a b"@example.com', a@, a@example.com (note), "a@b, c@d", ""]
        hostname: [example.com, localhost, a-b, my-host, my-host.example.com, a.b, example.com., 192.0.2.1, -a.com, bücher.example, a_b.com, ""]
    only: &causes [kind, reason, details]

- name: dates, times and durations are checked by their shape and range
  crds: [formats]
  steps:
  - POST: ${custom}/widgets
    body:
      <<: *a
      spec:
        date: ["2024-02-29", "2023-02-29", "2024-2-9", "2024-13-01", "2024-01-01T00:00:00Z"]
        time: ["2024-01-01t23:59:59z", "2024-01-01T24:00:00Z", "2024-01-01T00:00:60Z", "2024-01-01T00:00:00,5Z", "2024-01-01 00:00:00Z", "2024-01-01T00:00:00+0200"]
        duration: [-1.5h, .5s, 1y, 3 Days, 5 mins, 1hx, about 2 hours ago, h, 1µs, P1D]
    only: *causes

- name: identifiers, colours and names have formats of their own
  crds: [formats]
  steps:
  - POST: ${custom}/widgets
    body:
      <<: *a
      spec:
        mac: ["00:00:5e:00:53:01", 00-00-5e-00-53-01, 0000.5e00.5301, "00:00:5e:00:53", "00:00-5e:00:53:01"]
        uuid: [0123456789ABCDEF0123456789abcdef, 0123456789abcdef]
        uuid4: [0123456789ab4def8123456789abcdef, 0123456789ab5def8123456789abcdef]
        isbn: ["0321751043", 978-0321751041, "0321751044", "978-0321751042"]
        card: [4111 1111 1111 1111, 4111 1111 1111 1112, "1234"]
        ssn: [000-00-0000, "000000000", 000 00 0000]
        hex: ["#fff", A0b1C2, "#ffff"]
        rgb: ["rgb(0, 128 ,255)", "rgb(256,0,0)", "rgb(01,0,0)"]
        bson: [0123456789abcdef01234567, 0123456789abcdef]
        short: [a-b, a.b, A]
        long: [a.b, a..b]
        byte: [aA==, aA=, a===, aGk=aGk=]
    only: *causes

- name: an address may mix the families, but has no zone
  crds: [formats]
  steps:
  - POST: ${custom}/widgets
    body:
      <<: *a
      spec:
        ipv4: ["::ffff:192.0.2.1", 192.0.2, 192.0.2.0001, " 192.0.2.1"]
        ipv6: ["::", "::ffff:192.0.2.1", "2001:db8::1%eth0", "2001:db8:::1"]
        cidr: [192.0.2.0/024, "2001:db8::/129", 192.0.2.0/]
    only: *causes

- name: a format changes the complaint about a value of another type
  crds: [formats]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {date: [1, 1.5, true, {}, [], null]}}, only: *causes}

- name: an integer is compared with bounds and factors that have lost their fractions
  crds: [values]
  steps:
  - POST: ${custom}/widgets
    body: {<<: *a, spec: {even: [-4, 3, 3.0], tenths: [0.3, 0.35, 3], bounded: [0, 0.25, 2000001, 2000000.5]}}
    only: *causes

- name: an enum prints numbers as strings, and never admits null
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {levels: [1, 2.0, 3], modes: [a, null], names: [null]}}, only: *causes}

- name: additionalProperties as a flag keeps members, but prunes inside them
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {closed: {x: 1}}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {loose: {x: 1, y: {z: 1}, n: null, l: [{z: 1}]}}}}

- name: a list that preserves unknown fields does so for its items
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {bags: [{extra: {deep: 1}, known: {deep: 1}}]}}}

- name: a set reports each repeated item once, under a map's key in brackets
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {sets: {k: [x, x, x, y, y]}, pairs: [{a: x}, {}, {a: x}]}}, only: *causes}

- name: an embedded resource needs a well-formed type and metadata
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {parts: {x: {apiVersion: a/b/c, kind: "No Kind", metadata: {name: a/b, namespace: A}}, y: {apiVersion: "", kind: ""}}}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {parts: {x: {apiVersion: 1, kind: Part}}}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {parts: {x: {apiVersion: v1, kind: Part, metadata: {labels: 1}}}}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {parts: {x: {apiVersion: v1, kind: Part, metadata: {labels: {}, creationTimestamp: null, extra: 1}}}}}}

- name: of failing alternatives, the one that got furthest is reported
  crds: [values]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {address: {type: IP, value: host}}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {either: {b: x}}}, only: *causes}

- name: the paths of a scale must hold counts and a string
  crds: [scaled]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {replicas: -1}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {replicas: 2147483648}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {replicas: two}}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: none}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {replicas: null}}}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {name: b}}}
  - {PATCH: "${custom}/widgets/b/status", type: merge, body: {status: {replicas: 1.5, selector: {app: x}}}, only: *causes}

- name: a write to the status changes no label, finalizer or other top-level field
  crds: [scaled]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, data: 1}}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: {metadata: {labels: {x: y}, finalizers: [example.com/f]}, data: 2, status: {replicas: 1}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {data: 3}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {metadata: {finalizers: [example.com, bare]}}, only: [metadata.finalizers]}

- name: one repeat that was already there excuses every other
  crds: [lax]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {tags: [x, x]}}}
  - &tighten
    PATCH: ${crds}/widgets.${group}
    type: json
    body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/tags/x-kubernetes-list-type, value: set}]
    only: [metadata.generation]
  - {POST: "${custom}/widgets?dryRun=All", body: {<<: *a, metadata: {name: b}, spec: {tags: [x, x]}}, until: {code: 422}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {more: [y, y]}}}

- name: a map list that is only reordered counts as unchanged
  crds: [lax]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {keyed: [{name: x}, {name: y}]}}}
  - {<<: *tighten, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/keyed/maxItems, value: 1}]}
  - {PATCH: "${custom}/widgets/a?dryRun=All", type: merge, body: {spec: {keyed: [{name: x}, {name: z}]}}, until: {code: 422}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {keyed: [{name: y}, {name: x}]}}}

- name: an object with undeclared members is never excused
  crds: [lax]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {open: {x: 1}}}}
  - {<<: *tighten, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/open/minProperties, value: 2}]}
  - {PATCH: "${custom}/widgets/a?dryRun=All", type: merge, body: {spec: {open: {x: 2}}}, until: {code: 422}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {name: x}}}

- name: a field that the root newly requires is asked for even by a write that changes nothing
  crds: [lax]
  steps:
  - {POST: "${custom}/widgets", body: *a}
  - {<<: *tighten, body: [{op: add, path: /spec/versions/0/schema/openAPIV3Schema/required, value: [spec]}]}
  - {PATCH: "${custom}/widgets/a?dryRun=All", type: merge, body: {metadata: {labels: {x: y}}}, until: {code: 422}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {}}
