apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront}
spec:
  replicas: 4
  selector: {matchLabels: {app: storefront}}
  template:
    metadata: {labels: {app: storefront}}
    spec:
      containers:
        - name: storefront
          image: shop
          command: [shop, storefront]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, initialDelaySeconds: 4, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts: [{name: tls, mountPath: /tls}]
      volumes: [{name: tls, secret: {secretName: storefront-tls}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: storefront}
spec:
  minAvailable: 3
  selector: {matchLabels: {app: storefront}}
