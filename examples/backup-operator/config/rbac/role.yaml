apiVersion: v1
kind: ServiceAccount
metadata: {name: backup-operator, namespace: backup-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: backup-operator}
rules:
- {apiGroups: [db.example.com], resources: [backups], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: backup-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: backup-operator}
subjects: [{kind: ServiceAccount, name: backup-operator, namespace: backup-system}]
