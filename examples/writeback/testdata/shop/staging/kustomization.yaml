namespace: staging
resources:
- ../base
secretGenerator:
- name: payments
  literals:
  - KEY=invented-key
