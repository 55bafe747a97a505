# An invented cluster with plain GPU nodes, once the operator has loaded the driver.
apiVersion: aicr.run/v1
kind: Snapshot
measurements:
  - type: K8s
    subtypes:
      - subtype: server
        data:
          version: v1.33.2
      - subtype: node
        data:
          provider: eks
  - type: NodeTopology
    subtypes:
      - subtype: label
        data:
          nvidia.com/gpu.present: true|gpu-1,gpu-2
          nvidia.com/gpu.product: NVIDIA-H100|gpu-1,gpu-2
          example.com/image: plain|gpu-1,gpu-2
          example.com/driver: loaded|gpu-1,gpu-2
