apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: eks-h100
spec:
  base: eks
  criteria:
    service: eks
    accelerator: h100
  constraints:
    - name: K8s.server.version
      value: ">= 1.32"
  componentRefs:
    - name: gpu-operator
      overrides:
        driver:
          version: 2.4.1
