apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Values.colour }}-{{ .Values.size }}
data:
  drawn: {{ randAlphaNum 16 | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: only-for-helm-test
  annotations: {helm.sh/hook: test}
