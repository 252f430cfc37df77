# What Go's decoder and encoder do to a built-in object.
cases:
- name: a quantity is respelled unless it already looks canonical
  steps:
  - POST: ${core}/podtemplates
    only: [template.spec.volumes]
    body:
      metadata: {name: a}
      template:
        spec:
          containers: [{name: a, image: a}]
          volumes:
          - {name: a, emptyDir: {sizeLimit: "+1"}}
          - {name: b, emptyDir: {sizeLimit: "1.500"}}
          - {name: c, emptyDir: {sizeLimit: 0.1Ki}}
          - {name: d, emptyDir: {sizeLimit: "12e4"}}
          - {name: e, emptyDir: {sizeLimit: "1e-12"}}
          - {name: f, emptyDir: {sizeLimit: 16Ei}}
          - {name: g, emptyDir: {sizeLimit: " 2048Ki "}}
          - {name: h, emptyDir: {sizeLimit: 0.25}}
          - {name: i, emptyDir: {sizeLimit: M}}
          - {name: j, emptyDir: {sizeLimit: 007Mi}}
          - {name: k, emptyDir: {sizeLimit: "123456789012345678901234"}}
          - {name: l, emptyDir: {sizeLimit: 1.5Gi}}

- name: a malformed quantity is refused for its form, suffix or number
  steps:
  - {POST: "${core}/resourcequotas", body: {spec: {hard: {cpu: 1K}}}}
  - {POST: "${core}/resourcequotas", body: {spec: {hard: {cpu: Ei}}}}
  - {POST: "${core}/resourcequotas", body: {spec: {hard: {cpu: ""}}}}
  - {POST: "${core}/resourcequotas", body: {spec: {hard: {cpu: true}}}}

- name: a wrong type is refused with the innermost struct, the path of fields and Go's type
  wording: ["1.34"]
  steps:
  - {POST: "${core}/pods", body: {spec: []}}
  - {POST: "${core}/pods", body: {spec: {containers: {}}}}
  - {POST: "${core}/pods", body: {spec: {containers: [a]}}}
  - {POST: "${core}/pods", body: {spec: {containers: [{imagePullPolicy: 1}]}}}
  - {POST: "${core}/pods", body: {spec: {containers: [{livenessProbe: {httpGet: {port: true}}}]}}}
  - {POST: "${core}/pods", body: {spec: {containers: [{livenessProbe: {exec: a}}]}}}
  - {POST: "${core}/pods", body: {spec: {volumes: [{configMap: {name: 1}}]}}}
  - {POST: "${core}/pods", body: {spec: {overhead: []}}}
  - {POST: "${core}/pods", body: {spec: {nodeSelector: a}}}
  - {POST: "${core}/pods", body: {spec: {hostPID: "true"}}}
  - {POST: "${core}/pods", body: {spec: {priority: 2147483648}}}
  - {POST: "${core}/pods", body: {spec: {priority: 1.5}}}
  - {POST: "${core}/pods", raw: '{"spec": {"priority": 1.0}}'}
  - {POST: "${core}/pods", body: {metadata: {uid: 1}}}
  - {POST: "${core}/pods", body: {metadata: {creationTimestamp: 1}}}
  - {POST: "${core}/secrets", body: {data: {a: 1}}}

- name: a type that decodes itself is reported before an earlier wrong type
  steps:
  - {POST: "${core}/pods", body: {spec: {hostPID: 1, overhead: {cpu: lots}}}}
  - {POST: "${core}/services", body: {spec: {clusterIP: 1, ports: [{targetPort: 1.5}]}}}
  - {POST: "${core}/pods", body: {metadata: {annotations: 1, creationTimestamp: 1}}}

- name: a malformed time is refused at the piece that does not fit
  steps:
  - {POST: "${core}/events", body: {lastTimestamp: ""}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-01-01"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-1-01T00:00:00Z"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-13-01T00:00:00Z"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2021-02-29T00:00:00Z"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-01-01T00:00:00"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-01-01T00:00:00+0100"}}
  - {POST: "${core}/events", body: {lastTimestamp: "2020-01-01T00:00:00Z x"}}
  - {POST: "${core}/events", body: {eventTime: "2020-01-01T00:00:00.123Z"}}

- name: bytes are padded base64, which may hold line breaks, or a list of numbers
  steps:
  - {POST: "${core}/secrets", body: {metadata: {name: a}, data: {a: "YW\nJj\r\nZB==\n", b: null, c: "", d: [104, 105]}}, only: [data]}
  - {POST: "${core}/secrets", body: {data: {a: YWJjZA}}}
  - {POST: "${core}/secrets", body: {data: {a: YWJjZA=}}}
  - {POST: "${core}/secrets", body: {data: {a: YQ=a}}}
  - {POST: "${core}/secrets", body: {data: {a: YQ==YQ==}}}
  - {POST: "${core}/secrets", body: {data: {a: "YW j"}}}
  - {POST: "${core}/secrets", body: {data: {a: Y===}}}
  - {POST: "${core}/secrets", body: {data: {a: [256]}}}

- name: null is a zero value in a map or list, and an empty list comes back as null
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a, labels: {a: null}, annotations: {}}, data: {a: null}}}
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles", body: {metadata: {name: a}, rules: []}}
  - POST: ${core}/podtemplates
    body: {metadata: {name: a}, template: {spec: {containers: [{name: a, image: a, args: [null], resources: null, securityContext: {}}]}}}
