apiVersion: aicr.run/v1beta1
kind: ComponentRegistry
components:
  - name: gpu-operator
    helm: {defaultRepository: "https://charts.example.com", defaultChart: gpu-operator, defaultVersion: 1.0.0}
  - name: batch-scheduler
    helm: {defaultRepository: "https://charts.example.com", defaultChart: batch-scheduler, defaultVersion: 2.0.0}
