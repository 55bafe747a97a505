apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: training
spec:
  criteria:
    intent: training
  mixins: [trainer]
  componentRefs:
    - name: gpu-operator
      valuesFile: components/gpu-operator/values-training.yaml
