namespace: production
resources:
- ../base
images:
- name: example.com/shop/web
  newTag: "1.9" # released on Tuesdays
replicas:
- name: web
  count: 4
