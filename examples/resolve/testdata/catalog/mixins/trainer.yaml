apiVersion: aicr.run/v1beta1
kind: RecipeMixin
metadata:
  name: trainer
spec:
  componentRefs:
    - name: trainer
      dependencyRefs: [gpu-operator]
      overrides:
        queues: [default, batch]
