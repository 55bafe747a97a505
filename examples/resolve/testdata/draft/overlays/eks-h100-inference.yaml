# An overlay with two mistakes, for the linter to find.
apiVersion: aicr.run/v1beta1
kind: RecipeMetadata
metadata:
  name: eks-h100-inference
spec:
  base: eks-h100
  criteria:
    service: eks
    accelerator: h100
    intnet: inference
  constraints:
    - name: K8s.server.version
      value: ">= 1.31"
