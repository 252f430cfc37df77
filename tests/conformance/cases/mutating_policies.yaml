# MutatingAdmissionPolicy. kube-apiserver takes a second to load a policy, so each case waits for its first effect.
crds:
  gadget:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "gadgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: gadgets, kind: Gadget}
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
                  size: {type: integer}
                  tuning: {type: object, properties: {level: {type: integer}, mode: {type: string, default: Auto}}}
      - {<<: *v1, name: v2, storage: false}

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &meta {name: "${ns}"}
- &own {matchLabels: {kubernetes.io/metadata.name: "${ns}"}}
- &map-rule {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
- &maps {namespaceSelector: *own, resourceRules: [*map-rule]}
- &pods {namespaceSelector: *own, resourceRules: [{<<: *map-rule, resources: [pods]}]}
- &policies /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies
- &bindings /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings
- &try-policy /apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicies?dryRun=All
- &bind {POST: *bindings, body: {metadata: *meta, spec: {policyName: "${ns}"}}, only: *name}
- &unbind {DELETE: "/apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings/${ns}", only: [status]}
- &spec {matchConstraints: *maps, reinvocationPolicy: Never}
- &try-map {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, only: [data, metadata.labels, message, reason, details]}
- &try-pod {POST: "${core}/pods?dryRun=All", only: [spec.containers, spec.initContainers, message, reason, details]}
- &pod-spec {containers: [{name: main, image: "a:1", env: [{name: A, value: a}]}]}
- &mark {patchType: ApplyConfiguration, applyConfiguration: {expression: 'Object{metadata: Object.metadata{labels: {"seen": "yes"}}}'}}
- &marked {body.metadata.labels.seen: "yes"}

cases:

- name: a mutating policy needs constraints, mutations and a reinvocation policy
  since: "1.36"
  steps:
  - {POST: *try-policy, body: {metadata: *meta}, only: *why}
  - {POST: *try-policy, body: {metadata: *meta, spec: {<<: *spec, mutations: [*mark]}}}
  - POST: *try-policy
    body:
      metadata: *meta
      spec:
        matchConstraints: {resourceRules: [{<<: *map-rule, operations: [DELETE]}]}
        reinvocationPolicy: Always
        mutations:
        - {}
        - {patchType: Merge}
        - {patchType: JSONPatch, applyConfiguration: {expression: "Object{}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: " "}, jsonPatch: {expression: "[]"}}
    only: *why
  - {POST: "/apis/admissionregistration.k8s.io/v1/mutatingadmissionpolicybindings?dryRun=All", only: *why,
     body: {metadata: *meta, spec: {paramRef: {}, matchResources: {resourceRules: [{<<: *map-rule, operations: [DELETE]}]}}}}

- name: a mutation must compile to an Object or to a list of JSONPatch
  since: "1.36"
  steps:
  - POST: *try-policy
    body:
      metadata: *meta
      spec:
        <<: *spec
        variables: [{name: v, expression: "Object{}"}]
        mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: '{"a": 1}'}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object.spec{}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Thing{a: 1}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "object"}}
        - {patchType: JSONPatch, jsonPatch: {expression: "[]"}}
        - {patchType: JSONPatch, jsonPatch: {expression: 'JSONPatch{op: "add"}'}}
        - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 1}]"}}
        - {patchType: JSONPatch, jsonPatch: {expression: 'true ? [JSONPatch{op: "add", ?value: optional.none()}] : []'}}
    only: *why

- name: an apply configuration merges lists by their keys, and the result gets defaults
  since: "1.36"
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        matchConstraints: *pods
        matchConditions: [{name: wanted, expression: "object.metadata.name != 'exempt'"}]
        variables: [{name: home, expression: namespaceObject.metadata.name}]
        mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: >
              Object{spec: Object.spec{
                initContainers: [Object.spec.initContainers{name: "proxy", image: "proxy:1", restartPolicy: "Always"}],
                containers: object.spec.containers.map(c, Object.spec.containers{
                  name: c.name, env: [Object.spec.containers.env{name: "HOME", value: variables.home}]})}}
    only: *name
  - *bind
  - {<<: *try-pod, body: {metadata: {name: a}, spec: *pod-spec}, until: {body.spec.initContainers.0.name: proxy}}
  - {<<: *try-pod, body: {metadata: {name: exempt}, spec: *pod-spec}}
  - *unbind

- name: mutations run in order, and a failed test skips its patch
  since: "1.36"
  managedFields: true
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        mutations:
        - *mark
        - patchType: JSONPatch
          jsonPatch:
            expression: >
              [JSONPatch{op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey("example.com/a"), value: object.metadata.labels.seen},
               JSONPatch{op: "add", path: "/data", value: {"user": request.operation}},
               JSONPatch{op: "copy", from: "/data/user", path: "/data/copy"}]
        - {patchType: JSONPatch, jsonPatch: {expression: '[JSONPatch{op: "remove", path: "/data/copy"}, JSONPatch{op: "test", path: "/data/user", value: "UPDATE"}]'}}
    only: *name
  - *bind
  - {<<: *try-map, until: *marked}
  - {POST: "${core}/configmaps", body: {metadata: {name: a, labels: {mine: a}}}}
  - {PATCH: "${core}/configmaps/a", type: merge, body: {data: {b: b}}}
  - {DELETE: "${core}/configmaps/a", only: [status]}
  - *unbind

- name: each way in which a mutation can fail refuses the request
  since: "1.36"
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        matchConstraints: *pods
        mutations:
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "object.metadata.name == 'a' ? Object{spec: Object.spec{hostname: object.none}} : Object{}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "object.metadata.name == 'b' ? Object{spec: Object.status{}} : Object{}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "object.metadata.name == 'c' ? Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'a'}]}} : Object{}"}}
        - {patchType: ApplyConfiguration, applyConfiguration: {expression: "object.metadata.name in ['b', 'd'] ? Object{spec: Object.spec{other: 1}} : Object{}"}}
        - {patchType: JSONPatch, jsonPatch: {expression: "object.metadata.name == 'e' ? [JSONPatch{op: 'add', path: '/spec/a/b', value: 1}] : []"}}
        - {patchType: JSONPatch, jsonPatch: {expression: "object.metadata.name == 'f' ? [JSONPatch{op: 'add', path: '/spec/other', value: 1}] : []"}}
        - {patchType: JSONPatch, jsonPatch: {expression: "object.metadata.name == 'g' ? [JSONPatch{op: 'add', path: '/spec/hostname', value: 'NOT VALID'}] : []"}}
    only: *name
  - *bind
  - {<<: *try-pod, body: {metadata: {name: a}, spec: *pod-spec}, until: {code: 403}}
  - {<<: *try-pod, body: {metadata: {name: b}, spec: *pod-spec}}
  - {<<: *try-pod, body: {metadata: {name: c}, spec: *pod-spec}}
  - {<<: *try-pod, body: {metadata: {name: d}, spec: *pod-spec}}
  - {<<: *try-pod, body: {metadata: {name: e}, spec: *pod-spec}}
  - {<<: *try-pod, body: {metadata: {name: f}, spec: *pod-spec}}
  - {<<: *try-pod, body: {metadata: {name: g}, spec: *pod-spec}}
  - *unbind

- name: a policy that ignores failures goes on to its next mutation
  since: "1.36"
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec: {<<: *spec, failurePolicy: Ignore, mutations: [{patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: object.none}"}}, *mark]}
    only: *name
  - *bind
  - {<<: *try-map, until: *marked}
  - *unbind

- name: a mutation reads its parameters and the authorizer
  since: "1.36"
  steps:
  - {POST: "${core}/secrets", body: {metadata: {name: settings, labels: {team: red}}}, only: *name}
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        paramKind: {apiVersion: v1, kind: Secret}
        mutations:
        - *mark
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: >
              Object{data: {"team": string(params.metadata.labels.team),
                            "may": string(authorizer.serviceAccount("a", "b").group("").resource("pods").check("get").allowed())}}
    only: *name
  - {<<: *bind, body: {metadata: *meta, spec: {policyName: "${ns}", paramRef: {name: settings, parameterNotFoundAction: Deny}}}}
  - {<<: *try-map, until: *marked}
  - {DELETE: "${core}/secrets/settings", only: [status]}
  - {<<: *try-map, until: {code: 403}}
  - *unbind

- name: a policy that asks to be reinvoked runs once more
  since: "1.36"
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        reinvocationPolicy: IfNeeded
        mutations: [*mark, {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{data: {'runs': object.?data.runs.orValue('') + 'x'}}"}}]
    only: *name
  - *bind
  - {<<: *try-map, until: *marked}
  - *unbind

- name: a custom object is changed in the policy's version, and gets its defaults
  since: "1.36"
  crds: [gadget]
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        <<: *spec
        matchConstraints: {resourceRules: [{apiGroups: ["${group}"], apiVersions: [v2], operations: [CREATE], resources: [gadgets]}]}
        mutations: [*mark, {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object{spec: Object.spec{tuning: Object.spec.tuning{level: size(object.apiVersion.split('/v2'))}}}"}}]
    only: *name
  - *bind
  - {POST: "${custom}/gadgets?dryRun=All", body: {apiVersion: "${group}/v1", kind: Gadget, metadata: {name: a}, spec: {size: 1}}, until: *marked}
  - *unbind
