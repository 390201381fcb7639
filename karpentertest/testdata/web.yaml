apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      nodeSelector: {example.com/team: web}
      containers:
        - name: web
          resources: {requests: {cpu: 1500m, memory: 1Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
