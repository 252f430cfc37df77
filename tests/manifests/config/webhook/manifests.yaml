apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: webhooks
webhooks:
  - name: widgets.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig:
      service: {namespace: system, name: webhook-service, path: /validate}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}
