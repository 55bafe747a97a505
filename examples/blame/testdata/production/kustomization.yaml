resources:
- ../base
namespace: shop
namePrefix: prod-
images:
- name: registry.example/web
  newTag: 1.4.2
patches:
- target:
    kind: Deployment
  patch: |
    - op: replace
      path: /spec/replicas
      value: 3
