# Sets how slow the disk of a pool's node is. Each node of the lab has a /var/lib of its own.
apiVersion: v1
kind: Pod
metadata: {name: disk-POOL}
spec:
  nodeSelector: {pool: POOL}
  restartPolicy: Never
  containers:
    - name: set
      image: shop
      command: [sh, -c, echo SEEK_TIME >/disk/seek-time]
      volumeMounts: [{name: disk, mountPath: /disk}]
  volumes: [{name: disk, hostPath: {path: /var/lib/disk, type: DirectoryOrCreate}}]
