apiVersion: apps/v1
kind: Deployment
metadata: {name: shop}
spec:
  template:
    spec:
      containers:
        - name: main
          resources: {requests: {cpu: "3"}}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
