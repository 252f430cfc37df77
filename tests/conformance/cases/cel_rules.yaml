# Corners of x-kubernetes-validations: the fields of a rule, budgets, ratcheting and defaults.
shapes:
- &crd
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: "widgets.${group}"}
  spec: &spec
    group: ${group}
    scope: Namespaced
    names: {plural: widgets, kind: Widget}
    versions: [&v1 {name: v1, served: true, storage: true, subresources: {status: {}}}]
- &a {apiVersion: "${group}/v1", kind: Widget, metadata: {name: a}}
- &integer {type: integer}
- &text {type: string}
- &string {type: string, maxLength: 64}
- &item {type: object, required: [k], properties: {k: *string, v: *integer}}
- &keyed {type: array, maxItems: 8, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: *item}
- &causes [reason, details.causes]
- &small [{rule: self < 5}]

crds:
  plain: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {
    status: {type: object, properties: {size: *integer}},
    spec: {type: object, properties: {size: *integer, other: *integer, sizes: {type: array, maxItems: 8, items: *integer}, keyed: *keyed}}}}}}]}}
  messages: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    blank: {type: integer, x-kubernetes-validations: [{rule: " self > 0 ", messageExpression: "' '"}]},
    broken: {type: integer, x-kubernetes-validations: [{rule: self > 0, message: " plain ", messageExpression: "'a\\nb'"}]},
    padded: {type: integer, x-kubernetes-validations: [{rule: self > 0, messageExpression: "' a '", reason: FieldValueForbidden}]},
    failing: {type: integer, x-kubernetes-validations: [{rule: 1 / self > 0, message: titled, reason: FieldValueRequired}]},
    unasked: {type: integer, x-kubernetes-validations: [{rule: self > 0, messageExpression: "'was %d'.format([oldSelf])"}]},
    moved: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf, messageExpression: "'was %d'.format([oldSelf])"}]},
    optional: {type: integer, x-kubernetes-validations: [
      {rule: "self > oldSelf.orValue(0)", optionalOldSelf: true, messageExpression: "'above %d'.format([oldSelf.orValue(0)])"},
      {rule: "self > oldSelf.orValue(0)", optionalOldSelf: true, message: plain, messageExpression: "'over %d'.format([oldSelf.value()])"}]},
    map: {type: object, maxProperties: 2, additionalProperties: *string, x-kubernetes-validations: [
      {rule: "false", fieldPath: .a}, {rule: "false", fieldPath: "['it\\'s']"}]},
    a b: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}}}}}}}]}}
  root: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object,
    x-kubernetes-validations: [
      {rule: "self.kind == 'Widget' && self.apiVersion.endsWith('/v1') && self.metadata.name != 'bad'"},
      {rule: "!has(self.spec.frozen) || self == oldSelf", fieldPath: .spec.frozen}],
    properties: {
      metadata: {type: object, properties: {name: {type: string, x-kubernetes-validations: [{rule: self.size() < 3}]}}},
      spec: {type: object, properties: {frozen: {type: boolean},
        free: {type: object, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: self == oldSelf}]},
        note: {<<: *string, nullable: true, x-kubernetes-validations: [{rule: self == oldSelf}]},
        when: {type: string, format: date-time, x-kubernetes-validations: [{rule: self == oldSelf}]},
        blob: {type: string, format: byte, maxLength: 8, x-kubernetes-validations: [{rule: self.size() > 0}]}}}}}}}]}}
  costly: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
    rule: {type: string, maxLength: 200, x-kubernetes-validations: [
      {rule: "[self.replace('a', self)].all(t, t.contains(t))"}, {rule: "false"}]},
    message: {type: string, maxLength: 200, x-kubernetes-validations: [
      {rule: "false", messageExpression: "[self.replace('a', self)].all(t, t.contains(t)) ? 'a' : 'b'"}, {rule: "1 > 2"}]}}}}}}}]}}

cases:
- name: a computed message is trimmed, and gives way when it is blank, broken or fails
  crds: [messages]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {blank: 0, broken: 0, padded: 0, failing: 0, unasked: 0, optional: 0, map: {}, a b: 0}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {unasked: 1, moved: 1, optional: 2}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {unasked: 0, moved: 2, optional: 1}}, only: *causes}

- name: rules at the root and on the name see the type and the name, and compare all metadata
  crds: [root]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {name: bad}, spec: {}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *a, metadata: {}, spec: {}}, only: *causes}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {frozen: true}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {metadata: {labels: {a: b}}}, only: *causes}

- name: equality sees preserved fields and instants, and an old null is no old value
  crds: [root]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {free: {a: 1}, note: null, when: "2024-01-01T01:00:00+01:00"}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {free: {a: 2}}}, only: *causes}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {free: {a: null, b: 2}}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {note: x, when: "2024-01-01T00:00:00Z"}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {when: "2024-01-01t00:00:00z"}}, only: *causes}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {blob: "aa+/"}}, only: *causes}

- name: a rule or a message that costs too much to run stops all others
  crds: [costly]
  steps:
  - POST: ${custom}/widgets
    body: {<<: *a, spec: {rule: &long aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {message: *long}}}

- name: ratcheting goes by the item in a map list, by the whole of another list, and warns beside errors
  crds: [plain]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {size: 9, sizes: [9, 1], keyed: [{k: x, v: 9}, {k: y, v: 1}]}}}
  - PATCH: ${crds}/widgets.${group}
    type: json
    only: [metadata.generation]
    body:
    - {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/other/x-kubernetes-validations, value: *small}
    - {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/sizes/items/x-kubernetes-validations, value: *small}
    - {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/keyed/items/properties/v/x-kubernetes-validations, value: *small}
  - {PATCH: "${custom}/widgets/a?dryRun=All", type: merge, body: {spec: {other: 9}}, until: {code: 422}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {metadata: {labels: {a: b}}}, only: [kind]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {metadata: {labels: {a: c}}}, only: [kind]}
  - {PATCH: "${custom}/widgets/a/status", type: merge, body: {status: {size: 1}}, only: [kind]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {keyed: [{k: y, v: 2}, {k: x, v: 9}]}}, only: [kind]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {sizes: [9, 2]}}}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {spec: {keyed: [{k: z, v: 9}]}}}

- name: an error while a rule runs is never ratcheted, nor is a rule at the root
  crds: [plain]
  steps:
  - {POST: "${custom}/widgets", body: {<<: *a, spec: {size: 9}}}
  - PATCH: ${crds}/widgets.${group}
    type: json
    only: [metadata.generation]
    body:
    - {op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/x-kubernetes-validations, value: [{rule: self.other > 0}]}
    - {op: add, path: /spec/versions/0/schema/openAPIV3Schema/x-kubernetes-validations, value: [{rule: self.spec.size < 5}]}
  - {PATCH: "${custom}/widgets/a", type: merge, body: {}, until: {code: 422}, only: *causes}

- name: the fields of a rule are checked before it is compiled, each node for itself
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: nope}], properties: {
      other: {type: integer, x-kubernetes-validations: [{rule: "self < 'a'", message: m, reason: FieldValueInvalid, optionalOldSelf: false}]},
      spec: {type: object, properties: {list: *keyed, a.b: *integer}, x-kubernetes-validations: [
        {rule: " "}, {rule: nope}, {rule: "true", message: " "}, {rule: "true", message: "a\nb"}, {rule: "true &&\ntrue"},
        {rule: "true\n", messageExpression: " "}, {rule: "true", reason: ""}, {rule: "true", fieldPath: " "}, {rule: "true", fieldPath: list},
        {rule: "true", fieldPath: ".list[0]"}, {rule: "true", fieldPath: .list.k}, {rule: "true", fieldPath: "['a.b']"}, {rule: "true", fieldPath: .},
        {rule: "true", fieldPath: ".list\n"}]}}}}}]}}

- name: a rule needs a type, and an error in a later line is placed there
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {
      free: {x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "true"}]},
      list: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}, x-kubernetes-validations: [{rule: self.size() > 0}]},
      set: {type: array, x-kubernetes-list-type: set, items: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}},
      spec: {type: integer, x-kubernetes-validations: [
        {rule: "self > 0 // positive\n\t&& nope", message: m},
        {rule: "true", messageExpression: nope}, {rule: "true", messageExpression: "string(int('x'))"}]}}}}}]}}

- name: a default passes transition rules both with itself and with no old value
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {
      rising: {type: integer, default: 1, x-kubernetes-validations: [{rule: self > oldSelf}]},
      fresh: {type: integer, default: 1, x-kubernetes-validations: [{rule: oldSelf.hasValue(), optionalOldSelf: true}]},
      broken: {type: integer, default: 1, x-kubernetes-validations: [{rule: nope}]},
      nested: {type: object, default: {size: 9}, properties: {size: {type: integer, x-kubernetes-validations: *small}}},
      empty: {type: object, default: {}, properties: {size: {type: integer, default: 1}}, x-kubernetes-validations: [{rule: self.size > 0}]}}}}}]}}

- name: what the schema leaves unbounded is bounded by the size of a request
  steps:
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {
      integers: {type: array, items: *integer, x-kubernetes-validations: [{rule: "self.all(x, x > 0)"}, {rule: "self.all(x, x > 0 && x < 9)"}]},
      objects: {type: array, items: *item, x-kubernetes-validations: [{rule: "self.all(x, x.k.matches('^[a-z]+$'))"}]},
      items: {type: array, items: {<<: *item, x-kubernetes-validations: [{rule: "self.k.matches('^[a-z]+$')"}]}},
      map: {type: object, additionalProperties: *string, x-kubernetes-validations: [{rule: "self.all(k, k.matches('^[a-z]+$') && self[k].startsWith('a'))"}, {rule: "self.all(k, self[k].contains('a'))"}]},
      values: {type: object, additionalProperties: {type: string, format: date-time, x-kubernetes-validations: [{rule: "[self, self].all(t, t == oldSelf && t > timestamp(0))"}]}},
      text: {type: string, x-kubernetes-validations: [
        {rule: "self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')"},
        {rule: "!format.dns1123Label().validate(self).hasValue()"},
        {rule: "self.split('.').all(p, p.size() < 64)", messageExpression: "'not ' + self"}]},
      surge: {type: array, maxItems: 40, items: {x-kubernetes-int-or-string: true, x-kubernetes-validations: [{rule: self == oldSelf}]}}}}}}]}}
  - POST: ${crds}
    only: *causes
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object, properties: {
      spec: {type: integer, x-kubernetes-validations: [{rule: "true", messageExpression: "'not ' + string(self)"}]}}}}}]}}

- name: rules as operators write them on unbounded fields are affordable
  steps:
  - POST: ${crds}
    only: [metadata.name]
    body: {<<: *crd, spec: {<<: *spec, versions: [{<<: *v1, schema: {openAPIV3Schema: {type: object,
      x-kubernetes-validations: [{rule: "self.metadata.name.matches('^[a-z]([-a-z0-9]*[a-z0-9])?$') && size(self.metadata.name) <= 63"}],
      properties: {spec: {type: object,
        x-kubernetes-validations: [
          {rule: "!('*' in self.policies || 'Create' in self.policies) || has(self.region)"},
          {rule: "has(self.region) == has(oldSelf.region) && self.?region.orValue('') != 'none'"}],
        properties: {
          region: {type: string, x-kubernetes-validations: [{rule: "self == oldSelf || oldSelf == ''"}, {rule: "isURL(self) && url(self).getScheme() in ['http', 'https']"}]},
          policies: {type: array, items: {type: string, enum: [Create, "*"]}, x-kubernetes-validations: [{rule: self == oldSelf}]},
          labels: {type: object, maxProperties: 100, additionalProperties: *text, x-kubernetes-validations: [
            {rule: "self.all(x, x in ['a.io/b', 'a.io/c'] || x.find('^([^/]+)').endsWith('node.io') || !x.find('^([^/]+)').endsWith('k8s.io'))"}]},
          terms: {type: array, maxItems: 30, items: {type: object, properties: {id: *text, operator: *text, values: {type: array, items: *text}}},
            x-kubernetes-validations: [
              {rule: "self.all(x, x.operator == 'Gt' ? x.values.size() == 1 && int(x.values[0]) >= 0 : true)"},
              {rule: "!self.exists(x, has(x.id) && has(x.operator)) && self.filter(x, x.operator == 'In').size() <= 1"}]},
          listeners: {type: array, maxItems: 64, items: {type: object, properties: {name: {type: string, maxLength: 253}, port: *integer}},
            x-kubernetes-validations: [{rule: "self.all(a, self.exists_one(b, a.name == b.name && a.port == b.port))"}]}}}}}}}]}}
