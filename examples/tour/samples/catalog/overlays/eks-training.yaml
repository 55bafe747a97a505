apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata: {name: eks-training}
spec:
  criteria: {service: eks, intent: training}
  constraints:
    - {name: OS.release.ID, value: ubuntu}
  componentRefs:
    - {name: batch-scheduler, dependencyRefs: [gpu-operator]}
