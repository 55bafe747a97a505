# Invented objects, to be read at 2026-03-01T12:00:00Z.
apiVersion: batch/v1
kind: Job
metadata: {name: backup, namespace: ops}
spec: {ttlSecondsAfterFinished: 3600}
status:
  conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T10:59:30Z"}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: "preview\e[2J"
  creationTimestamp: "2026-02-27T09:00:00Z"
  labels: {cleanup.kyverno.io/ttl: 1.5d}
---
apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata: {name: extended, namespace: agents}
spec: {shutdownTime: "2030-01-01T00:00:00Z"}
status:
  conditions: [{type: Ready, status: "False", reason: SandboxExpired}]
