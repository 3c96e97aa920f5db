apiVersion: apps/v1
kind: Deployment
metadata: {name: cache}
spec:
  # An old pod stays until Prometheus has found the new one, or the alert would end for want of data.
  minReadySeconds: 10
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      containers:
        - name: cache
          image: shop
          command: [shop, cache]
          env: [{name: CACHE_ENTRIES, value: "50"}]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
