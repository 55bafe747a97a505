apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: registry.example/web:1.4.2
        envFrom:
        - configMapRef:
            name: settings
