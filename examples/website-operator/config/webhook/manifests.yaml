---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-web-example-com-v1-website
  failurePolicy: Fail
  name: mwebsite.web.example.com
  rules:
  - apiGroups:
    - web.example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    - UPDATE
    resources:
    - websites
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-web-example-com-v1-website
  failurePolicy: Fail
  name: vwebsite.web.example.com
  rules:
  - apiGroups:
    - web.example.com
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - websites
  sideEffects: None
