# What the reaper may do. It cannot update a claim's spec.
apiVersion: v1
kind: Namespace
metadata: {name: sandbox-reaper}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: sandbox-reaper, namespace: sandbox-reaper}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: sandbox-reaper}
rules:
  - {apiGroups: [extensions.agents.x-k8s.io], resources: [sandboxclaims], verbs: [get, list, watch, delete]}
  - {apiGroups: [extensions.agents.x-k8s.io], resources: [sandboxclaims/status], verbs: [update]}
  - {apiGroups: [agents.x-k8s.io], resources: [sandboxes], verbs: [list, watch, delete]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: sandbox-reaper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sandbox-reaper}
subjects: [{kind: ServiceAccount, name: sandbox-reaper, namespace: sandbox-reaper}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: leader-election, namespace: sandbox-reaper}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: leader-election, namespace: sandbox-reaper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: leader-election}
subjects: [{kind: ServiceAccount, name: sandbox-reaper, namespace: sandbox-reaper}]
