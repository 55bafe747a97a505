resources:
- web.yaml
configMapGenerator:
- name: settings
  literals:
  - CURRENCY=EUR
