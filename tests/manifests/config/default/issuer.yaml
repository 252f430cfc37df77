apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: issuer
