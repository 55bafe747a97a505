# A sample catalog. Its repositories, versions and labels are invented.
apiVersion: aicr.run/v1beta1
kind: ComponentRegistry
components:
  - name: cert-manager
    helm:
      defaultRepository: https://charts.example.com/security
      defaultChart: security/cert-manager
      defaultVersion: 1.4.0
      defaultNamespace: cert-manager
  - name: gpu-operator
    helm:
      defaultRepository: https://charts.example.com/gpu
      defaultChart: gpu/gpu-operator
      defaultVersion: 3.1.0
      defaultNamespace: gpu-operator
  - name: trainer
    helm:
      defaultRepository: https://charts.example.com/ml
      defaultChart: ml/trainer
      defaultVersion: 0.9.2
      defaultNamespace: training
