# ResourceClaims and their templates, DeviceClasses and ResourceSlices.

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &a {name: a}
- &own {name: "${ns}"}
- &try-claim {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims?dryRun=All", only: *why}
- &try-class {POST: "/apis/resource.k8s.io/v1/deviceclasses?dryRun=All", only: *why}
- &try-slice {POST: "/apis/resource.k8s.io/v1/resourceslices?dryRun=All", only: *why}
- &status {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims/a/status", type: merge, only: *why}
- &request {name: r, exactly: {deviceClassName: fast}}
- &pool {name: p, generation: 1, resourceSliceCount: 1}
- &slice {driver: example.com, nodeName: "${ns}", pool: *pool}
- &result {request: r, driver: example.com, pool: p, device: d}
- &device {driver: example.com, pool: p, device: d}
- &user {resource: pods, name: a, uid: "1"}

cases:

- name: a claim's requests need names, one form, a class and a count that suits their mode
  steps:
  - {<<: *try-claim, body: {metadata: *a}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [{}, *request, *request, {name: B, exactly: {}}, {<<: *request, name: c, firstAvailable: [{name: a, deviceClassName: fast}]}]}}}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: A, allocationMode: All, count: 1}}, {name: b, exactly: {deviceClassName: a, count: -1}}, {name: c, exactly: {deviceClassName: a, allocationMode: Some}}]}}}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [{name: a, firstAvailable: [{}, &sub {name: a, deviceClassName: a}, *sub, {name: b, deviceClassName: a, allocationMode: All, count: 2, selectors: [{}]}]}]}}}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [{name: a, firstAvailable: [*sub, *sub, *sub, *sub, *sub, *sub, *sub, *sub, *sub]}]}}}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, tolerations: [{key: a}], capacity: {requests: {a: 1}}}}, {name: b, firstAvailable: [{<<: *sub, tolerations: [{key: a}], capacity: {requests: {a: 1}}}]}], constraints: [{matchAttribute: a.b/c, distinctAttribute: a.b/c}]}}}, only: [spec, details.causes]}

- name: a claim's constraints and configuration refer to its requests
  steps:
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [*request, {name: s, firstAvailable: [*sub]}], constraints: [{}, {requests: [r, r, x, s/a, s/b, a/b/c, B], matchAttribute: a}, {matchAttribute: A_/b-c}, {matchAttribute: /}, {matchAttribute: ""}, {matchAttribute: a/b/c}]}}}}
  - {<<: *try-claim, body: {metadata: *a, spec: {devices: {requests: [*request], config: [{}, {requests: [x], opaque: {}}, {opaque: {driver: a_b, parameters: [1]}}, {opaque: {driver: Example.com, parameters: {a: 1}}}, {opaque: {driver: a, parameters: 1}}]}}}}

- name: a device selector is CEL over a typed device
  steps:
  - <<: *try-class
    body:
      metadata: *own
      spec:
        selectors:
        - {}
        - cel: {expression: ""}
        - cel: {expression: "device.driver"}
        - cel: {expression: "device.name == 'a'"}
        - cel: {expression: "object.driver == 'a'"}
        - cel: {expression: "device.driver == 'a' && device.attributes['a'].model == 'b' && device.attributes['a'].cores > 2"}
        - cel: {expression: "device.capacity['a'].memory.compareTo(quantity('1Gi')) >= 0"}
        - cel: {expression: "device.capacity['a'].memory > 1"}
        - cel: {expression: "device.attributes['a'].healthy"}
        - cel: {expression: "device.attributes['a'].version.isGreaterThan(semver('1.0.0'))"}
        - cel: {expression: "cel.bind(own, device.attributes['a'], own.model == 'b' && own.healthy)"}
        - cel: {expression: "device.allowMultipleAllocations"}
        config: [{}, {opaque: {driver: a}}]
  - {<<: *try-class, body: {metadata: *own, spec: {extendedResourceName: example.com/gpu}}, only: [spec]}

- name: a template's spec is checked as a claim's, and cannot change
  steps:
  - {POST: &templates "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaimtemplates", body: {metadata: *a, spec: {metadata: {name: a, labels: {a: "-"}}, spec: {devices: {requests: [{name: r}]}}}}, only: *why}
  - {POST: *templates, body: {metadata: *a, spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: a, adminAccess: true}}]}}}}, only: *why}
  - {POST: *templates, body: {metadata: *a, spec: {spec: {devices: {requests: [*request]}}}}, only: *name}
  - {PATCH: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaimtemplates/a", type: merge, body: {spec: {metadata: {labels: {a: b}}}}, only: [reason, details.causes.0.field]}

- name: a claim is reserved only once it is allocated, and its allocation cannot change
  steps:
  - {POST: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims", body: {metadata: {name: a, finalizers: [example.com/f]}, spec: {devices: {requests: [*request]}}}, only: *name}
  - {<<: *status, body: {status: {reservedFor: [*user, *user, {}]}}}
  - {<<: *status, body: {status: {allocation: {nodeSelector: {}, devices: {results: [{}, {request: x, driver: a_b, pool: a//B, device: D}], config: [{}, {source: Other, requests: [x], opaque: {driver: a, parameters: {}}}]}}}}}
  - {<<: *status, body: {status: {allocation: {devices: {results: [{<<: *result, adminAccess: true}]}}}}}
  - {<<: *status, body: {status: {allocation: {allocationTimestamp: "2024-01-01T00:00:00Z", devices: {results: [{<<: *result, shareID: a, bindingConditions: [a], bindingFailureConditions: [b], consumedCapacity: {a: 1}}]}}, reservedFor: [*user]}}, only: [status, details.causes]}
  - {<<: *status, body: {status: {allocation: {devices: {results: [{<<: *result, device: e}]}}}}, only: [reason, details.causes.0.field]}
  - {<<: *status, body: {status: {devices: [{<<: *device, data: [1], conditions: [{type: A, status: Maybe, reason: B, lastTransitionTime: "2024-01-01T00:00:00Z"}], networkData: {ips: [10.1.0.1, 10.1.0.2/24, 10.1.0.2/24, 010.1.0.3/24, "2001:DB8::1/64"]}}, *device]}}}
  - {<<: *status, body: {status: {devices: [{<<: *device, data: {a: 1}}]}}}
  - {DELETE: "/apis/resource.k8s.io/v1/namespaces/${ns}/resourceclaims/a", only: *name}
  - {<<: *status, body: {status: {reservedFor: [*user, {<<: *user, uid: "2"}]}}}
  - {<<: *status, body: {status: {allocation: null, reservedFor: null}}, only: [status, details.causes]}

- name: a slice names its driver, its pool and one way to find its nodes
  steps:
  - {<<: *try-slice, body: {metadata: *own}}
  - {<<: *try-slice, body: {metadata: *own, spec: {driver: a_b, nodeName: A, allNodes: true, pool: {name: a/B, generation: -1, resourceSliceCount: -1}}}}
  - {<<: *try-slice, body: {metadata: *own, spec: {driver: a, nodeName: "", allNodes: false, pool: *pool}}}
  - {<<: *try-slice, body: {metadata: *own, spec: {driver: a, nodeSelector: {nodeSelectorTerms: [{}, {}]}, pool: *pool}}}
  - {<<: *try-slice, body: {metadata: *own, spec: {driver: a, nodeName: a, nodeSelector: {nodeSelectorTerms: [{}]}, perDeviceNodeSelection: true, pool: *pool}}}
  - {POST: /apis/resource.k8s.io/v1/resourceslices, body: {metadata: *own, spec: *slice}, only: *name}
  - {PATCH: "/apis/resource.k8s.io/v1/resourceslices/${ns}", type: merge, body: {spec: {driver: b, nodeName: b, pool: {name: b}}}, only: *why}
  - {DELETE: "/apis/resource.k8s.io/v1/resourceslices/${ns}", only: *name}

- name: a device's attributes have one value each
  steps:
  - {<<: *try-slice, body: {metadata: *own, spec: {<<: *slice, devices: [{name: a, attributes: {none: {}, both: {int: 1, bool: true}, old: {version: "1.0"}, new: {version: 1.0.0-rc.1+b}, long: {string: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa: {int: 1}}, capacity: {a_/b: {value: 1}}}, {name: a}]}}}
  - {<<: *try-slice, body: {metadata: *own, spec: {<<: *slice, devices: [{name: a, nodeName: a, allNodes: true, bindsToNode: true, bindingConditions: [a], bindingFailureConditions: [b], capacity: {a: {value: 1, requestPolicy: {default: 1}}}}]}}, only: [spec, details.causes]}
