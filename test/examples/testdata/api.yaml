apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 2
  minReadySeconds: 8 # for Prometheus to find a new pod
  strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}
  selector: {matchLabels: {app: api, track: stable}}
  template:
    metadata: {labels: {app: api, track: stable}}
    spec:
      nodeSelector: {pool: cheap}
      containers:
        - name: api
          image: shop
          command: [shop, api]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts: [{name: disk, mountPath: /disk, readOnly: true}]
      volumes: [{name: disk, hostPath: {path: /var/lib/disk, type: DirectoryOrCreate}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api-canary}
spec:
  replicas: 1
  minReadySeconds: 8 # for Prometheus to find a new pod
  strategy: {rollingUpdate: {maxSurge: 100%, maxUnavailable: 0}}
  selector: {matchLabels: {app: api, track: canary}}
  template:
    metadata: {labels: {app: api, track: canary}}
    spec:
      nodeSelector: {pool: cheap}
      containers:
        - name: api
          image: shop
          command: [shop, api]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts: [{name: disk, mountPath: /disk, readOnly: true}]
      volumes: [{name: disk, hostPath: {path: /var/lib/disk, type: DirectoryOrCreate}}]
