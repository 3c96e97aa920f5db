# Backs up PostgreSQL and proves the backup; fails over from postgres-a to its synchronous standby, postgres-b.
# Read docs/examples/postgresql.md first: the fail-over is safe only on the terms that it gives.
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: postgres-backup}
spec:
  mode: Enforce
  trigger:
    schedule: {cron: "@every 6h"}
  steps:
    - name: dump
      timeout: 1h
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: &user {runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: dump
                  image: postgres:15
                  securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  command: [sh, -eu, /scripts/dump.sh]
                  envFrom: [{secretRef: {name: postgres-client}}]
                  env: [{name: PGHOST, value: $(POSTGRES_SERVICE_HOST)}]
                  volumeMounts: [{name: scripts, mountPath: /scripts}, {name: backups, mountPath: /backups}]
              volumes:
                - {name: scripts, configMap: {name: postgres-backup}}
                - {name: backups, persistentVolumeClaim: {claimName: postgres-backups}}
    # This Job has no password, so it cannot touch the live database.
    - name: restore-and-check
      timeout: 1h
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: *user
              containers:
                - name: check
                  image: postgres:15
                  securityContext: *confined
                  command: [sh, -eu, /scripts/check.sh]
                  volumeMounts: [{name: scripts, mountPath: /scripts}, {name: backups, mountPath: /backups}, {name: scratch, mountPath: /scratch}]
              volumes:
                - {name: scripts, configMap: {name: postgres-backup}}
                - {name: backups, persistentVolumeClaim: {claimName: postgres-backups}}
                - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: postgres-backup}
data:
  # The rows are counted in the dump's own snapshot, so the counts are exact though writes go on.
  dump.sh: |
    rm -rf /backups/unchecked
    mkdir /backups/unchecked
    cd /backups/unchecked
    psql -XqAt -v ON_ERROR_STOP=1 -o counts <<'SQL'
    begin isolation level repeatable read;
    select pg_export_snapshot() as snapshot \gset
    \setenv SNAPSHOT :snapshot
    \! pg_dump --snapshot="$SNAPSHOT" --format=custom --file=partial && mv partial dump
    \i /scripts/counts.sql
    SQL
    test -s dump
  check.sh: |
    export PGDATA=/scratch/data PGHOST=/scratch
    initdb --no-sync --auth=trust --encoding=UTF8
    pg_ctl start --options="-c listen_addresses= -c unix_socket_directories=/scratch -c fsync=off"
    pg_restore --exit-on-error --no-owner --no-privileges --dbname=postgres /backups/unchecked/dump
    psql -XqAt -v ON_ERROR_STOP=1 -o /scratch/counts -f /scripts/counts.sql
    diff /backups/unchecked/counts /scratch/counts
    mv /backups/unchecked "/backups/$(date -u +%Y%m%dT%H%M%SZ)"
  counts.sql: |
    select format('select %L, count(*) from %s', name, name)
    from (select format('%I.%I', schemaname, tablename) collate "C" as name from pg_tables
          where schemaname !~ '^(pg_|information_schema$)') tables
    order by name \gexec
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: postgres-backups}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 10Gi}}
---
apiVersion: suture.dev/v1alpha1
kind: Runbook
metadata: {name: postgres-failover}
spec:
  mode: Enforce
  trigger:
    alert: {matchLabels: {alertname: PostgresDown}}
  target: {kind: Service, name: postgres}
  # There is one standby, and so one fail-over.
  when: object.spec.selector.instance == "a"
  steps:
    - name: ask
      approval: {message: "Stop postgres-a for good, and promote postgres-b? This cannot be undone."}
    # A primary that may yet return is not given up for a standby that is not there.
    - name: check-standby
      timeout: 2m
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: &user {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
              containers:
                - name: check
                  image: postgres:15
                  securityContext: &confined {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                  envFrom: [{secretRef: {name: postgres-client}}]
                  env: [{name: PGHOST, value: $(POSTGRES_B_SERVICE_HOST)}]
                  command:
                    - sh
                    - -euc
                    - |
                      psql -X -v ON_ERROR_STOP=1 <<'SQL'
                      do 'begin assert pg_last_wal_replay_lsn() is not null, ''postgres-b has not been a standby''; end';
                      SQL
    # An undo would start a second primary.
    - name: fence
      target: {kind: StatefulSet, name: postgres-a}
      scale: {replicas: 0}
      keep: true
    # A pod goes only when its kubelet says that it has stopped. One that stays Terminating may still be serving, and
    # fails the run. The generation tells that its controller will not make another.
    - name: fenced
      target: {kind: StatefulSet, name: postgres-a}
      wait:
        until: object.spec.replicas == 0 && object.status.observedGeneration == object.metadata.generation && size(pods) == 0
      timeout: 3m
    # The new primary has no standby, and would wait for one at every commit. The script can be run twice.
    - name: promote
      timeout: 10m
      job:
        spec:
          template:
            spec:
              automountServiceAccountToken: false
              securityContext: *user
              containers:
                - name: promote
                  image: postgres:15
                  securityContext: *confined
                  envFrom: [{secretRef: {name: postgres-client}}]
                  env: [{name: PGHOST, value: $(POSTGRES_B_SERVICE_HOST)}]
                  command:
                    - sh
                    - -euc
                    - |
                      psql -X -v ON_ERROR_STOP=1 <<'SQL'
                      select pg_promote(wait_seconds => 540) where pg_is_in_recovery();
                      do 'begin assert not pg_is_in_recovery(), ''postgres-b is still a standby''; end';
                      alter system set synchronous_standby_names = '';
                      select pg_reload_conf();
                      SQL
    - name: move-service
      patch: [{path: /spec/selector/instance, value: b}]
      keep: true
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: suture-runbook}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: runbook-postgresql}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, patch]}
  - {apiGroups: [apps], resources: [statefulsets], resourceNames: [postgres-a], verbs: [get]}
  - {apiGroups: [apps], resources: [statefulsets/scale], resourceNames: [postgres-a], verbs: [get, patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [""], resources: [services], resourceNames: [postgres], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: runbook-postgresql}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: runbook-postgresql}
subjects: [{kind: ServiceAccount, name: suture-runbook}]
