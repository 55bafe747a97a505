apiVersion: aicr.run/v1beta2
kind: RecipeMetadata
metadata:
  name: eks
spec:
  criteria:
    service: eks
  profile:
    name: driver
    description: Who installs the GPU driver.
    default: preinstalled
    values:
      preinstalled:
        constraints:
          - name: NodeTopology.gpu-nodes.label
            value: example.com/image=with-driver
            remediation: Use the node image that has a driver, or select driver=operator.
        componentRefs:
          - name: gpu-operator
            overrides:
              driver:
                enabled: false
      operator:
        # The node pool sets this label, so it holds before and after deployment.
        constraints:
          - name: NodeTopology.gpu-nodes.label
            value: example.com/image=plain
            remediation: Use the plain node image, or select driver=preinstalled.
        # The operator sets this one, so it can only be checked afterwards.
        readinessConstraints:
          - name: NodeTopology.gpu-nodes.label
            value: example.com/driver=loaded
            remediation: Wait for the driver pods, or read their logs.
        componentRefs:
          - name: gpu-operator
            overrides:
              driver:
                enabled: true
