# An invented sample of kubectl get deployment web -o yaml.
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    deployment.kubernetes.io/revision: "7"
  creationTimestamp: "2026-01-05T09:00:00Z"
  generation: 7
  name: web
  namespace: production
  resourceVersion: "1001"
spec:
  minReadySeconds: 5
  progressDeadlineSeconds: 600
  replicas: 4
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      creationTimestamp: null
      labels:
        app: web
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings-2222222222
        image: example.com/shop/web:1.9
        imagePullPolicy: IfNotPresent
        name: web
        resources: {}
      dnsPolicy: ClusterFirst
status:
  readyReplicas: 4
