# Discovery of every built-in group version, whole.
cases:
- name: each built-in group version lists its resources, subresources and storage version hashes
  steps:
  - {GET: /api/v1}
  - {GET: /apis/apiregistration.k8s.io/v1}
  - {GET: /apis/apps/v1}
  - {GET: /apis/events.k8s.io/v1}
  - {GET: /apis/authentication.k8s.io/v1}
  - {GET: /apis/authorization.k8s.io/v1}
  - {GET: /apis/autoscaling/v2}
  - {GET: /apis/autoscaling/v1}
  - {GET: /apis/batch/v1}
  - {GET: /apis/certificates.k8s.io/v1}
  - {GET: /apis/networking.k8s.io/v1}
  - {GET: /apis/policy/v1}
  - {GET: /apis/rbac.authorization.k8s.io/v1}
  - {GET: /apis/storage.k8s.io/v1}
  - {GET: /apis/admissionregistration.k8s.io/v1}
  - {GET: /apis/apiextensions.k8s.io/v1}
  - {GET: /apis/scheduling.k8s.io/v1}
  - {GET: /apis/coordination.k8s.io/v1}
  - {GET: /apis/node.k8s.io/v1}
  - {GET: /apis/discovery.k8s.io/v1}
  - {GET: /apis/resource.k8s.io/v1}
  - {GET: /apis/flowcontrol.apiserver.k8s.io/v1}
