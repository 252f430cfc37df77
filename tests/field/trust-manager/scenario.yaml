name: a namespace leaves a Bundle
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: cert-manager}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: blog, labels: {trust: "yes"}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: mail, labels: {trust: "yes"}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {trust: "yes"}}}
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: authority, namespace: cert-manager}
    data:
      ca.crt: |
        -----BEGIN CERTIFICATE-----
        MIIBezCCASGgAwIBAgIUbZGb/3OHfEa/EP33fIAvcYEjgiQwCgYIKoZIzj0EAwIw
        EjEQMA4GA1UEAwwHZXhhbXBsZTAgFw0yNjEyMzEwNzI1NDVaGA8yMTI2MTIwNzA3
        MjU0NVowEjEQMA4GA1UEAwwHZXhhbXBsZTBZMBMGByqGSM49AgEGCCqGSM49AwEH
        A0IABCOh+0GMxMtCV9hLkowystPIgdgb8cVaTZ6qeiChkYOoSb+xmWcQfGwAq+a1
        BKJv9eyRgPbwMvBfkpo4kTALOTCjUzBRMB0GA1UdDgQWBBRLDj/yRZCn7L2pA7Vd
        6JEvzfcTajAfBgNVHSMEGDAWgBRLDj/yRZCn7L2pA7Vd6JEvzfcTajAPBgNVHRMB
        Af8EBTADAQH/MAoGCCqGSM49BAMCA0gAMEUCIQCKJgYaq0jVF7QEH9TE2lX3nZbO
        5tmFPYAtuWnwv1JnMAIgD+WoxIF5ov7aG7XpnFGqI69SF5cKPR4wWqXormdz6CI=
        -----END CERTIFICATE-----
steps:
  - apply:
      apiVersion: trust.cert-manager.io/v1alpha1
      kind: Bundle
      metadata: {name: roots}
      spec:
        sources: [{configMap: {name: authority, key: ca.crt}}]
        target:
          configMap: {key: roots.pem}
          namespaceSelector: {matchLabels: {trust: "yes"}}
  - settle
  - patch: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {trust: "no"}}}
