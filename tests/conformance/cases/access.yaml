# RBAC, impersonation, reviews and tokens.
cases:
- name: a Role allows its verbs, names and subresources in its namespace and nothing else
  steps:
  - {POST: "${core}/configmaps", body: {metadata: {name: a}}}
  - POST: &roles "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/roles"
    body:
      metadata: {name: r}
      rules:
      - {apiGroups: [""], resources: [configmaps], resourceNames: [a, b], verbs: [get, list, patch]}
      - {apiGroups: [apps], resources: ["*/scale"], verbs: [get]}
  - &bind
    POST: &bindings "/apis/rbac.authorization.k8s.io/v1/namespaces/${ns}/rolebindings"
    body: &binding {metadata: {name: b}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: "${ns}"}]}
  - {GET: "${core}/configmaps/a", headers: &user {Impersonate-User: "${ns}"}, until: {code: 200}}
  - {GET: "${core}/configmaps/c", headers: *user}
  - {GET: "${core}/configmaps", headers: *user}
  - {GET: "${core}/configmaps?fieldSelector=metadata.name=a", headers: *user}
  - {GET: /api/v1/configmaps, headers: *user}
  - {GET: "${apps}/deployments/a/scale", headers: *user}
  - {GET: "${apps}/deployments/a/status", headers: *user}
  - {GET: "${core}", headers: *user}
  - {GET: "${core}/unknowns", headers: *user}
  - {GET: /metrics, headers: *user}
  - {DELETE: "${core}/configmaps", headers: *user}
  - {PATCH: "${core}/configmaps/a?fieldManager=m", type: apply, body: &cm {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, headers: *user}
  - {PATCH: "${core}/configmaps/b?fieldManager=m", type: apply, body: {<<: *cm, metadata: {name: b}}, headers: *user}

- name: nobody grants what they do not hold, unless they may escalate or bind
  steps:
  - POST: *roles
    body:
      metadata: {name: r}
      rules:
      - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create, list]}
      - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], resourceNames: [open], verbs: [bind]}
      - &read-pods {apiGroups: [""], resources: [pods], verbs: [get]}
  - {POST: *roles, body: {metadata: {name: closed}, rules: [&read-secrets {apiGroups: [""], resources: [secrets], verbs: [get, list]}]}}
  - *bind
  - {GET: *roles, headers: *user, until: {code: 200}, only: [kind]}
  - {POST: *roles, body: {metadata: {name: held}, rules: [*read-pods]}, headers: *user}
  - {POST: *roles, body: {metadata: {name: more}, rules: [*read-secrets, {<<: *read-pods, verbs: ["*"]}]}, headers: *user}
  - {POST: *bindings, body: {<<: *binding, metadata: {name: c}, roleRef: {kind: Role, name: closed}}, headers: *user}
  - {POST: *bindings, body: {<<: *binding, metadata: {name: d}, roleRef: {kind: Role, name: absent}}, headers: *user}
  - {POST: *bindings, body: {<<: *binding, metadata: {name: e}, roleRef: {kind: Role, name: open}}, headers: *user}

- name: a binding to a missing role is named in the refusal
  steps:
  - *bind
  - POST: &self /apis/authorization.k8s.io/v1/selfsubjectaccessreviews
    body: {spec: {resourceAttributes: &get-pods {namespace: "${ns}", verb: get, resource: pods}}}
    headers: *user
    until: {body.status.reason: {contains: '"r" not found'}}
  - {GET: "${core}/pods", headers: *user}

- name: an access review says whether and why
  steps:
  - {POST: *roles, body: {metadata: {name: r}, rules: [*read-pods]}}
  - {<<: *bind, body: {<<: *binding, subjects: [{kind: ServiceAccount, name: s}, {kind: Group, name: "${ns}"}]}}
  - POST: &review /apis/authorization.k8s.io/v1/subjectaccessreviews
    body: {spec: {user: "system:serviceaccount:${ns}:s", resourceAttributes: *get-pods}}
    until: {body.status.allowed: true}
  - {POST: *review, body: {spec: {groups: ["${ns}"], resourceAttributes: *get-pods}}}
  - {POST: *review, body: {spec: {user: other, resourceAttributes: *get-pods}}}
  - {POST: *review, body: {spec: {groups: ["system:authenticated"], nonResourceAttributes: {path: /apis/apps, verb: get}}}}
  - {POST: *self, body: {spec: {resourceAttributes: *get-pods}}}
  - POST: &local "/apis/authorization.k8s.io/v1/namespaces/${ns}/localsubjectaccessreviews"
    body: {spec: {groups: ["${ns}"], resourceAttributes: *get-pods}}
  - {POST: /apis/authentication.k8s.io/v1/selfsubjectreviews, body: {}, headers: {<<: *user, Impersonate-Group: g, Impersonate-Uid: u}}
  - {POST: /apis/authorization.k8s.io/v1/selfsubjectrulesreviews, body: {spec: {}}, headers: *user}
  - {GET: *review}

- name: an access review needs a subject and one kind of attributes
  steps:
  - {POST: *review, body: {spec: {resourceAttributes: *get-pods}}}
  - {POST: *review, body: {spec: {user: u}}}
  - {POST: *local, body: {spec: {user: u, resourceAttributes: {<<: *get-pods, namespace: default}}}}
  - {POST: *review, body: {metadata: {name: n}, spec: {user: u, resourceAttributes: *get-pods}}, only: [reason, details.causes.0.field]}

- name: a token names its account, for its audiences, until the account goes
  steps:
  - {POST: "${core}/serviceaccounts/s/token", body: {}}
  - {POST: "${core}/serviceaccounts", body: {metadata: {name: s}}}
  - {POST: "${core}/serviceaccounts/s/token", body: {spec: {expirationSeconds: 60}}}
  - {POST: "${core}/serviceaccounts/s/token", body: {spec: {boundObjectRef: {apiVersion: v1, kind: ConfigMap, name: a}}}}
  - {POST: "${core}/serviceaccounts/s/token", body: {spec: {boundObjectRef: {apiVersion: v1, kind: Secret, name: a}}}}
  - {POST: "${core}/serviceaccounts/s/token", body: {spec: {audiences: [x, z]}}, as: t, only: [kind, metadata, spec, status.expirationTimestamp]}
  - POST: &tokens /apis/authentication.k8s.io/v1/tokenreviews
    body: {spec: {token: "${t.status.token}", audiences: [w, x]}}
    only: [status]
  - {POST: *tokens, body: {spec: {token: "${t.status.token}", audiences: [w]}}, only: [status]}
  - {POST: *tokens, body: {spec: {token: nonsense}}}
  - {POST: *tokens, body: {spec: {}}}
