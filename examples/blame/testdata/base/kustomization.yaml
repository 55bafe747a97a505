resources:
- web.yaml
configMapGenerator:
- name: settings
  literals:
  - LOG_LEVEL=info
secretGenerator:
- name: keys
  literals:
  - TOKEN=invented-for-this-sample
