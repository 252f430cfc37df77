# HTTP itself: paths, methods, queries, media types, and bodies that cannot be read.
crds:
  widget:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "widgets.${group}"}
    spec:
      group: ${group}
      scope: Namespaced
      names: {plural: widgets, kind: Widget}
      versions:
      - name: v1
        served: true
        storage: true
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}

cases:
- name: malformed JSON is refused with the character and what was expected there
  steps:
  - {POST: &maps "${core}/configmaps", raw: ""}
  - {POST: *maps, raw: '{"a":'}
  - {POST: *maps, raw: '{"a" 1}'}
  - {POST: *maps, raw: '{"a":1}x'}
  - {POST: *maps, raw: "{a}"}
  - {POST: *maps, raw: "{'a':1}"}
  - {POST: *maps, raw: '{"a":[1 2]}'}
  - {POST: *maps, raw: '{"a":[1,]}'}
  - {POST: *maps, raw: '{"a":tru}'}
  - {POST: *maps, raw: '{"a":nil,"b":2}'}
  - {POST: *maps, raw: '{"a":fa'}
  - {POST: *maps, raw: '{"a":1,}'}
  - {POST: *maps, raw: '{"a":"b" "c":1}'}
  - {POST: *maps, raw: "{\"a\":\"\n\"}"}
  - {POST: *maps, raw: '{"a":01}'}
  - {POST: *maps, raw: '{"a":"\x"}'}
  - {POST: *maps, raw: '{"a":1.e}'}
  - {POST: *maps, raw: '{"a":-x}'}
  - {POST: *maps, raw: '{"metadata": {"name": "a very long name indeed"'}

- name: a body that is no object is refused, but null is an empty one
  steps:
  - {POST: *maps, raw: "[]"}
  - {POST: *maps, raw: '"x"'}
  - {POST: *maps, raw: '{"kind":1}'}
  - {POST: *maps, raw: "null"}
  - {POST: *maps, raw: "- a", headers: &yaml {Content-Type: application/yaml}}
  - {POST: *maps, raw: "", headers: *yaml}

- name: malformed YAML is refused with a line
  steps:
  - {POST: *maps, raw: "a: [", headers: *yaml}
  - {POST: *maps, raw: "a: b\nc: d\n- e\n", headers: *yaml}
  - {POST: *maps, raw: "a: b\nc: @d\n", headers: *yaml}
  - {POST: *maps, raw: "a: @b\n", headers: *yaml}

- name: repeated YAML keys are warned of one by one, and refused together
  steps:
  - {POST: "${core}/configmaps?fieldValidation=Strict", raw: &twice "kind: ConfigMap\napiVersion: v1\nmetadata: {name: a}\ndata:\n  j: a\n  j: b\n  k: a\n  k: b\n", headers: *yaml}
  - {POST: *maps, raw: *twice, headers: *yaml}
  - {PATCH: "${core}/configmaps/a?fieldManager=m&fieldValidation=Strict", type: apply, raw: *twice}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, raw: *twice}

- name: a patch that cannot be read is refused, unless its object is missing
  steps:
  - &a {POST: *maps, body: {metadata: {name: a}}, only: [kind]}
  - {PATCH: &map "${core}/configmaps/a", type: json, raw: "{"}
  - {PATCH: *map, type: strategic, raw: "{"}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, raw: "- a"}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, raw: ""}
  - {PATCH: "${core}/configmaps/b", type: merge, raw: "{"}

- name: a body of an unknown media type is refused
  crds: [widget]
  steps:
  - {POST: *maps, raw: x, headers: &text {Content-Type: text/plain}}
  - {DELETE: *map, raw: x, headers: *text}
  - {DELETE: *map, headers: *text}
  - {PATCH: "${custom}/widgets/a", raw: x, headers: *text}
  - {POST: "${custom}/widgets", raw: x, headers: *text, only: [reason]}

- name: the most wanted media type that is served is used
  steps:
  - *a
  - {GET: *map, headers: {Accept: "text/html, */*;q=0.1"}, only: [kind]}
  - {GET: *map, headers: {Accept: "application/yaml;q=0.5, application/json"}, only: [kind]}
  - {GET: *map, headers: {Accept: "application/json;as=Gadget;g=meta.k8s.io;v=v1, application/json"}, only: [kind]}
  - {GET: "${core}/configmaps/b", headers: {Accept: application/yaml}}
  - {GET: *map, headers: {Accept: text/html}, only: [reason]}
  - {GET: *map, headers: {Accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}, only: [reason]}
  - {GET: *maps, headers: {Accept: "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"}, only: [reason]}

- name: a watch of Tables defines its columns once
  steps:
  - {<<: *a, as: a}
  - {POST: *maps, body: {metadata: {name: b}}, only: [kind]}
  - {DELETE: *map}
  - WATCH: ${core}/configmaps?resourceVersion=${a.metadata.resourceVersion}
    headers: {Accept: "application/json;as=Table;g=meta.k8s.io;v=v1"}
    events: 2
    only: [0.object.columnDefinitions.0.name, 0.object.rows.0.cells.0, 1.type, 1.object.columnDefinitions, 1.object.rows.0.cells.0]

- name: a query's numbers and durations are checked only where they are read
  steps:
  - *a
  - {GET: "${core}/configmaps?timeout=x"}
  - {GET: "${core}/configmaps?timeoutSeconds=x"}
  - {GET: "${core}/configmaps?limit="}
  - {GET: "${core}/configmaps?limit=99999999999999999999"}
  - {GET: "${core}/configmaps/a?limit=x&timeout=32s", only: [kind]}
  - {GET: "${core}/configmaps?watch=False", only: [kind]}

- name: a delete takes its options from its query only if it has no body
  steps:
  - *a
  - {DELETE: "${core}/configmaps/a?uid=1"}
  - {DELETE: *map, raw: "{"}
  - {DELETE: "${core}/configmaps/a?dryRun=All"}
  - {DELETE: "${core}/configmaps/a?dryRun=All&uid=1", body: {}}
  - {GET: *map}

- name: a path has one shape for each method
  crds: [widget]
  steps:
  - *a
  - {GET: "${core}/configmaps/", only: [kind]}
  - {GET: "${core}/configmaps/a/b/c"}
  - {GET: "${core}/configmaps/%25"}
  - {PUT: *maps, body: {}}
  - {PATCH: *maps, type: merge, body: {}}
  - {POST: *map, body: {}}
  - {POST: /api/v1, body: {}}
  - {GET: /api/v2}
  - {GET: /nothing}
  - {GET: "/apis/${group}/v1/widgets/a"}

- name: a user is authorized before its request is read
  steps:
  - {POST: *maps, raw: "{", headers: &ann {Impersonate-User: ann}}
  - {GET: "${core}/gadgets", headers: *ann}
  - {GET: /nothing, headers: *ann}
  - {GET: /api, headers: *ann, only: [kind]}
  - {GET: /api, headers: {Authorization: Bearer wrong}}
  - {GET: /api, headers: {Authorization: ""}}
