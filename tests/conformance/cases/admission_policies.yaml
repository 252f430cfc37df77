# ValidatingAdmissionPolicy. kube-apiserver takes a second to load a policy, so each case waits for its first effect.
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
      - &v1 {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
      - {<<: *v1, name: v2, storage: false}

# Only anchors, for the cases below.
shapes:
- &name [metadata.name]
- &why [reason, details.causes]
- &meta {name: "${ns}"}
- &own {matchLabels: {kubernetes.io/metadata.name: "${ns}"}}
- &map-rule {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}
- &maps {namespaceSelector: *own, resourceRules: [*map-rule]}
- &policies /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies
- &bindings /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings
- &try-policy /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies?dryRun=All
- &try-binding /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings?dryRun=All
- &policy /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/${ns}
- &binding /apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings/${ns}
- &deny {POST: *bindings, body: {metadata: *meta, spec: {policyName: "${ns}", validationActions: [Deny]}}, only: *name}
- &warn {POST: *bindings, body: {metadata: *meta, spec: {policyName: "${ns}", validationActions: [Warn, Audit]}}, only: *name}
- &unbind {DELETE: *binding, only: [status]}
- &unpolicy {DELETE: *policy, only: [status]}
- &try-map {POST: "${core}/configmaps?dryRun=All", body: {metadata: {name: a}}, only: [message, reason, details]}
- &first {expression: "false", message: "!"}
- &warned {warnings.0: "299 - \"Validation failed for ValidatingAdmissionPolicy '${ns}' with binding '${ns}': !\""}

cases:

- name: a policy needs constraints, and something to check
  steps:
  - {POST: *try-policy, body: {metadata: *meta}, only: *why}
  - {POST: *try-policy, body: {metadata: *meta, spec: {failurePolicy: Maybe, paramKind: {}, matchConstraints: {matchPolicy: Close}, validations: [{}]}}, only: *why}
  - {POST: *try-policy, body: {metadata: *meta, spec: {paramKind: {apiVersion: a/b/c, kind: A_b}, matchConstraints: *maps, validations: [*first]}}, only: *why}
  - {POST: *try-policy, body: {metadata: *meta, spec: {paramKind: {apiVersion: A/, kind: A}, matchConstraints: *maps, validations: [*first]}}, only: *why}
  - {POST: *try-policy, body: {metadata: *meta, spec: {paramKind: {apiVersion: 1v, kind: A}, matchConstraints: *maps, validations: [*first]}}, only: *why}
  - POST: *try-policy
    body:
      metadata: *meta
      spec:
        matchConstraints:
          namespaceSelector: {matchLabels: {a: "-"}}
          objectSelector: {matchLabels: {b: "-"}}
          resourceRules: [{<<: *map-rule, resourceNames: [a/b, c, c]}, {}]
          excludeResourceRules: [{<<: *map-rule, operations: [GET], resources: [pods/*, pods/status, "*/scale", jobs/scale]}]
        validations: [*first]
    only: *why

- name: a policy's expressions must compile, to the right types
  steps:
  - POST: *try-policy
    body:
      metadata: *meta
      spec:
        matchConstraints: *maps
        validations:
        - {expression: object.immutable}
        - {expression: " params.data.a == 'b'"}
        - {expression: "request.user == 'a'"}
        - {expression: "namespaceObject.metadata.uid == 'a'"}
        - {expression: "variables.none"}
        - {expression: "true", messageExpression: "1"}
        - {expression: "true", messageExpression: " ", message: " ", reason: Gone}
        - {expression: "true", message: "a\nb"}
        - {expression: "true", messageExpression: "authorizer.path('/').check('get').reason()"}
        - {expression: "authorizer.group('').check('get').allowed()"}
        - {expression: "authorizer.other.check('get').allowed()"}
        - {expression: "[1].reverse() == [1]"}
        - {expression: "true", messageExpression: object.metadata.name}
        - {expression: "request.userInfo"}
        - {expression: "int('x') == 1"}
    only: *why
  - POST: *try-policy
    body:
      metadata: *meta
      spec:
        matchConstraints: *maps
        matchConditions: [{}, {name: a, expression: " 1 "}, {name: a, expression: "params == null"}, {name: b, expression: variables.later}]
        variables: [{}, {name: a-b, expression: "1"}, {name: early, expression: variables.later}, {name: later, expression: "true"}, {name: count, expression: "1"}, {name: in, expression: "1"}, {name: later, expression: "true"}]
        validations: [{expression: "variables.count == 'a'"}, {expression: variables.later}, {expression: "variables.early == 1"}]
        auditAnnotations: [{}, {key: a/b, valueExpression: "1"}, {key: c, valueExpression: "null"}, {key: c, valueExpression: "'a'"}, {key: d, valueExpression: object.kind}]
    only: *why

- name: a binding needs a policy, actions, and one way to find parameters
  steps:
  - {POST: *try-binding, body: {metadata: *meta}, only: *why}
  - {POST: *try-binding, body: {metadata: *meta, spec: {policyName: A, validationActions: [Deny, Deny, Log], paramRef: {}, matchResources: {resourceRules: [{}]}}}, only: *why}
  - {POST: *try-binding, body: {metadata: *meta, spec: {policyName: a, validationActions: [Audit], paramRef: {name: a/b, namespace: A, selector: {matchLabels: {a: "-"}}, parameterNotFoundAction: Deny}}}, only: *why}
  - {POST: *try-binding, body: {metadata: *meta, spec: {policyName: a, validationActions: [Audit], matchResources: {}}}, only: [spec]}

- name: a policy's status is checked
  steps:
  - {POST: *policies, body: {metadata: *meta, spec: {matchConstraints: *maps, validations: [*first]}}, only: *name}
  - {PATCH: "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies/${ns}/status", type: merge, body: {status: {typeChecking: {expressionWarnings: [{}]}, conditions: [{type: A, status: Maybe, reason: B, lastTransitionTime: "2024-01-01T00:00:00Z"}]}}, only: *why}
  - *unpolicy

- name: expressions see the request, the namespace and lazy variables
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        matchConstraints: *maps
        matchConditions: [{name: no-namespace-yet, expression: "namespaceObject == null"}]
        variables:
        - {name: name, expression: object.metadata.name}
        - {name: twice, expression: "[variables.name, variables.name]"}
        - {name: broken, expression: object.data.missing}
        - {name: worse, expression: "variables.broken + 'a'"}
        - {name: may, expression: "authorizer.path('/').check('get').allowed()"}
        validations:
        - *first
        - {expression: "false", messageExpression: "'a %s %s %s %s'.format([request.operation, request.name, request.namespace, request.dryRun])"}
        - {expression: "false", messageExpression: "'b %s %s %s'.format([request.kind.kind, request.resource.resource, request.options.kind])"}
        - {expression: "false", messageExpression: "'c ' + namespaceObject.metadata.name + ' ' + namespaceObject.status.phase"}
        - {expression: "false", messageExpression: "'d %s'.format([variables.twice])"}
        - {expression: "variables.broken == 'a'"}
        - {expression: "variables.worse == 'a'"}
        - {expression: "variables.broken == 'a' || variables.may"}
        - {expression: "request.subResource == ''"}
        - {expression: "oldObject.metadata.name == 'a'"}
        - {expression: " !has(variables.name) "}
        - {expression: "false", messageExpression: "'' + object.data.missing", message: "e, from the message"}
        - {expression: "1 == 2", messageExpression: "' '"}
        - {expression: "1 == 3", messageExpression: "'a\\nb'"}
        - {expression: "false", messageExpression: "' f '"}
        - {expression: "!has(dyn(namespaceObject).metadata.managedFields) && !has(dyn(namespaceObject).kind) && has(dyn(namespaceObject).metadata.uid)"}
        - {expression: "1 == 4", messageExpression: "'g %s'.format([variables.may])"}
        - {expression: "false", messageExpression: "'h %s %s'.format([has(object.metadata.uid), object.apiVersion])"}
        - {expression: "false", messageExpression: "'i %s'.format([variables.?name.orValue('none')])"}
    only: *name
  - *warn
  - {<<: *try-map, until: *warned}
  - *unbind
  - *unpolicy

- name: the authorizer answers for the writer, a service account, a path and the request's own resource
  steps:
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles", body: {metadata: {name: r}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create]}, {apiGroups: [apps], resources: [deployments/scale], resourceNames: [web], verbs: [patch]}]}, only: *name}
  - {POST: "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/rolebindings", body: {metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: ann}, {kind: ServiceAccount, name: robot}]}, only: *name}
  - POST: *policies
    body:
      metadata: *meta
      spec:
        matchConstraints: *maps
        variables:
        - {name: reason, expression: "authorizer.requestResource.check('create').reason()"}
        - {name: scale, expression: "authorizer.group('apps').resource('deployments').subresource('scale').namespace(request.namespace)"}
        validations:
        - *first
        - {expression: "authorizer.requestResource.check('create').allowed()"}
        - {expression: "authorizer.requestResource.check('delete').allowed()"}
        - {expression: "variables.scale.name('web').check('patch').allowed()"}
        - {expression: "variables.scale.name('db').check('patch').allowed()"}
        - {expression: "authorizer.path('/version').check('get').allowed()"}
        - {expression: "authorizer.path('/metrics').check('get').allowed()"}
        - {expression: "authorizer.serviceAccount(request.namespace, 'robot').group('').resource('configmaps').namespace(request.namespace).labelSelector('a=b').fieldSelector('c=d').check('create').allowed()"}
        - {expression: "authorizer.serviceAccount(request.namespace, 'other').group('').resource('configmaps').check('create').allowed()"}
        - {expression: "authorizer.serviceAccount('A', 'a').path('/').check('get').allowed()"}
        - {expression: "authorizer.serviceAccount('a', 'A').path('/').check('get').allowed()"}
        - {expression: "authorizer.path(' ').check('get').allowed()"}
        - {expression: "authorizer.group('').resource('').check('get').allowed()"}
        - {expression: "authorizer.path('/').check('get').errored() || authorizer.path('/').check('get').error() != ''"}
        - {expression: "['a', 'b', 'c'].all(verb, !authorizer.requestResource.check(verb).allowed())"}
        - {expression: "authorizer.requestResource.check('create').reason().startsWith('RBAC: allowed by RoleBinding')"}
    only: *name
  - *warn
  - {<<: *try-map, headers: {Impersonate-User: ann}, until: *warned}
  - *unbind
  - *unpolicy

- name: a policy's cost has a budget, past which nothing more is checked
  steps:
  - POST: *policies
    body:
      metadata: *meta
      spec:
        matchConstraints: *maps
        validations: [&dear {expression: "authorizer.path('/a').check('get').allowed() && authorizer.path('/b').check('get').allowed()"}, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear, *dear]
    only: *name
  - *deny
  - {<<: *try-map, until: {code: 422}}
  - *unbind
  - *unpolicy

- name: an error refuses a write, unless the failure policy ignores it
  steps:
  - {POST: *policies, body: {metadata: *meta, spec: {matchConstraints: *maps, matchConditions: [{name: a, expression: "object.data.a == 'a'"}, {name: b, expression: "object.data.b == 'b'"}], validations: [{expression: "object.data.c == 'c'", reason: RequestEntityTooLarge}], auditAnnotations: [{key: d, valueExpression: "string(object.data.d)"}]}}, only: *name}
  - *deny
  - {<<: *try-map, until: {code: 422}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {b: other}}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: a, b: b}}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: a, b: b, c: other}}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: a, b: b, c: c}}}
  - {PATCH: *policy, type: merge, body: {spec: {failurePolicy: Ignore}}, only: [metadata.generation]}
  - {<<: *try-map, until: {code: 201}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: a, b: b}}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: a, b: b, c: other}}}
  - *unbind
  - *unpolicy

- name: parameters are found by name or label, in the object's namespace unless the binding names one
  steps:
  - {POST: *policies, body: {metadata: *meta, spec: {paramKind: {apiVersion: v1, kind: Secret}, matchConstraints: *maps, validations: [{expression: "params != null && object.metadata.name != params.metadata.name", messageExpression: "params.kind + ' ' + params.metadata.name"}]}}, only: *name}
  - *deny
  - {<<: *try-map, until: {code: 422}}
  - {PATCH: *binding, type: merge, body: {spec: {paramRef: {name: a, parameterNotFoundAction: Allow}}}, only: *name}
  - {<<: *try-map, until: {code: 201}}
  - {PATCH: *binding, type: merge, body: {spec: {paramRef: {parameterNotFoundAction: Deny}}}, only: *name}
  - {<<: *try-map, until: {code: 422}}
  - {POST: "${core}/secrets", body: {metadata: {name: a, labels: {use: "yes"}}}, only: *name}
  - {<<: *try-map, body: {metadata: {name: b}}, until: {code: 201}}
  - *try-map
  - {POST: "${core}/secrets", body: {metadata: {name: b, labels: {use: "yes"}}}, only: *name}
  - {PATCH: *binding, type: merge, body: {spec: {paramRef: {name: null, selector: {matchLabels: {use: "yes"}}}}}, only: *name}
  - {<<: *try-map, body: {metadata: {name: b}}, until: {code: 422}}
  - {<<: *try-map, body: {metadata: {name: c}}}
  - {PATCH: *binding, type: merge, body: {spec: {paramRef: {namespace: kube-public}}}, only: *name}
  - {<<: *try-map, body: {metadata: {name: c}}, until: {code: 422}}
  - *unbind
  - *unpolicy

- name: parameters of an unknown kind, or of the wrong scope, are errors of configuration
  steps:
  - {POST: *policies, body: {metadata: *meta, spec: {paramKind: {apiVersion: "${group}/v1", kind: None}, matchConstraints: *maps, validations: [{expression: "true"}]}}, only: *name}
  - {POST: *bindings, body: {metadata: *meta, spec: {policyName: "${ns}", validationActions: [Warn], paramRef: {name: a, namespace: a, parameterNotFoundAction: Allow}}}, only: *name}
  - {<<: *try-map, until: {code: 422}}
  - {PATCH: *policy, type: merge, body: {spec: {paramKind: {apiVersion: v1, kind: Namespace}}}, only: *name}
  - {<<: *try-map, until: {body.details.causes.0.message: "ValidatingAdmissionPolicy '${ns}' with binding '${ns}' denied request: failed to configure binding: paramRef.namespace must not be provided for a cluster-scoped `paramKind`"}}
  - *unbind
  - *unpolicy

- name: a binding narrows a policy by names, labels and exclusions
  steps:
  - {POST: *policies, body: {metadata: *meta, spec: {matchConstraints: {<<: *maps, excludeResourceRules: [{<<: *map-rule, resourceNames: [b]}]}, validations: [{expression: "false", reason: Forbidden}]}}, only: *name}
  - {POST: *bindings, body: {metadata: *meta, spec: {policyName: "${ns}", validationActions: [Deny], matchResources: {objectSelector: {matchExpressions: [{key: free, operator: DoesNotExist}]}, excludeResourceRules: [{<<: *map-rule, resourceNames: [c]}]}}}, only: *name}
  - {<<: *try-map, until: {code: 403}}
  - {<<: *try-map, body: {metadata: {name: b}}}
  - {<<: *try-map, body: {metadata: {name: c}}}
  - {<<: *try-map, body: {metadata: {name: a, labels: {free: "yes"}}}}
  - {POST: "${core}/secrets?dryRun=All", body: {metadata: {name: a}}, only: *name}
  - *unbind
  - *unpolicy

- name: a policy sees an object in the version that it names, and its status and deletion only if it asks
  crds: [gadget]
  steps:
  - {POST: "${custom}/gadgets", body: {apiVersion: "${group}/v1", kind: Gadget, metadata: {name: a}}, only: *name}
  - {POST: *policies, body: {metadata: *meta, spec: {matchConstraints: {resourceRules: [{apiGroups: ["${group}"], apiVersions: [v2], operations: [UPDATE], resources: [gadgets/status]}, {apiGroups: ["${group}"], apiVersions: [v2], operations: [DELETE], resources: [gadgets]}]}, validations: [{expression: "false", messageExpression: "'%s %s %s %s'.format([oldObject.apiVersion, request.kind.version, request.requestKind.version, object == null])"}]}}, only: *name}
  - *deny
  - {DELETE: "${custom}/gadgets/a?dryRun=All", until: {code: 422}}
  - {PATCH: "${custom}/gadgets/a/status", type: merge, body: {status: {a: 1}}}
  - {PATCH: "${custom}/gadgets/a", type: merge, body: {spec: {a: 1}}, only: [spec]}
  - {PATCH: *policy, type: merge, body: {spec: {matchConstraints: {matchPolicy: Exact}}}, only: *name}
  - {DELETE: "${custom}/gadgets/a?dryRun=All", until: {code: 200}, only: [status]}
  - *unbind
  - *unpolicy

- name: a webhook's match conditions are typed as a policy's, and may ask the authorizer
  steps:
  - POST: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations?dryRun=All
    body: {metadata: *meta, webhooks: [&hook {name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: "${ns}", name: none}}, namespaceSelector: *own, rules: [*map-rule], matchConditions: [{name: a, expression: "request.userinfo.username == 'a'"}, {name: b, expression: object.immutable}, {name: c, expression: "variables.a"}, {name: d, expression: "params == null"}, {name: e, expression: "namespaceObject == null"}]}]}
    only: *why
  - POST: /apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations
    body: {metadata: *meta, webhooks: [{<<: *hook, matchConditions: [{name: a, expression: "authorizer.requestResource.check('create').allowed() == (object.data.a == 'a')"}]}]}
    only: *name
  - {<<: *try-map, until: {code: 403}}
  - {<<: *try-map, body: {metadata: {name: a}, data: {a: other}}}
  - {DELETE: "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${ns}", only: [status]}
