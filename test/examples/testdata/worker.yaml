apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, labels: {runbooks: release-and-memory}}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      containers:
        - name: app
          image: shop
          command: [shop, worker]
          env: [{name: INDEX_MIB, value: "INDEX_SIZE"}]
          resources: {limits: {memory: MEMORY_LIMIT}}
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
