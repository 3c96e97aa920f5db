apiVersion: apps/v1
kind: Deployment
metadata: {name: exporter}
spec:
  selector: {matchLabels: {app: exporter}}
  template:
    metadata: {labels: {app: exporter}}
    spec:
      containers:
        - name: exporter
          image: shop
          command: [shop, postgres-exporter]
          envFrom: [{secretRef: {name: postgres-client}}]
          env: [{name: PGHOST, value: $(POSTGRES_SERVICE_HOST)}]
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres-a}
spec:
  selector: {matchLabels: {app: postgres, instance: a}}
  template:
    metadata: {labels: {app: postgres, instance: a}}
    spec:
      nodeSelector: {pool: PRIMARY_POOL}
      tolerations: [{key: pool, operator: Exists}]
      securityContext: {runAsUser: 999}
      initContainers:
        - name: prepare
          image: postgres:15
          envFrom: [{secretRef: {name: postgres-client}}]
          env: [{name: PGDATA, value: /data/pg}]
          volumeMounts: [{name: data, mountPath: /data}]
          command:
            - sh
            - -euc
            - |
              echo "$PGPASSWORD" >/tmp/password
              initdb --no-sync --auth=scram-sha-256 --pwfile=/tmp/password --encoding=UTF8
              printf 'host %s all all scram-sha-256\n' all replication >>"$PGDATA/pg_hba.conf"
              cat >>"$PGDATA/postgresql.conf" <<END
              listen_addresses = '*'
              unix_socket_directories = ''
              synchronous_standby_names = 'b'
              END
      containers:
        - name: postgres
          image: postgres:15
          command: [postgres]
          env: [{name: PGDATA, value: /data/pg}]
          readinessProbe: {tcpSocket: {port: 5432}, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, emptyDir: {}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres-b}
spec:
  selector: {matchLabels: {app: postgres, instance: b}}
  template:
    metadata: {labels: {app: postgres, instance: b}}
    spec:
      nodeSelector: {pool: dear}
      securityContext: {runAsUser: 999}
      initContainers:
        - name: prepare
          image: postgres:15
          envFrom: [{secretRef: {name: postgres-client}}]
          env: [{name: PGDATA, value: /data/pg}]
          volumeMounts: [{name: data, mountPath: /data}]
          command:
            - sh
            - -euc
            - |
              until pg_basebackup --pgdata="$PGDATA" --write-recovery-conf --checkpoint=fast --dbname="host=$POSTGRES_SERVICE_HOST application_name=b"; do
                sleep 1
              done
      containers:
        - name: postgres
          image: postgres:15
          command: [postgres]
          env: [{name: PGDATA, value: /data/pg}]
          readinessProbe: {tcpSocket: {port: 5432}, periodSeconds: 2, timeoutSeconds: 5}
          volumeMounts: [{name: data, mountPath: /data}]
      volumes: [{name: data, emptyDir: {}}]
