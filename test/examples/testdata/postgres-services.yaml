apiVersion: v1
kind: Secret
metadata: {name: postgres-client}
stringData: {PGUSER: postgres, PGPASSWORD: only-for-this-test, PGDATABASE: postgres}
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec: {selector: {app: postgres, instance: a}, ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata: {name: postgres-b}
spec: {selector: {app: postgres, instance: b}, ports: [{port: 5432}]}
