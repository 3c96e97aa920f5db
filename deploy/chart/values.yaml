# Suture's objects go in the namespace suture-system. It only observes until a HealingPolicy says Enforce.

# 1, 3 or 5. Three bear the loss of one, and five of two.
replicas: 3

# Watch and heal only these, with no permission on the workloads of any other. Each must exist. None means all.
namespaces: []

image:
  # The name in the image that make dist builds. Nobody can serve it, so push the image, and name your copy here.
  repository: suture.invalid/suture
  # The chart's appVersion, if empty.
  tag: ""
  # As in sha256:..., in place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# debug, info, warn or error.
logLevel: info
# json or text.
logFormat: json
# More flags for suture run, such as --node-exporter-port=9101.
extraArgs: []
# More variables, such as OTEL_EXPORTER_OTLP_ENDPOINT.
env: []
# For the files that extraArgs name.
volumes: []
volumeMounts: []

resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 1Gi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# In place of the default: evenly over nodes, and over zones where that can be done.
topologySpreadConstraints: []
podLabels: {}
podAnnotations: {}

crds:
  # Install and upgrade them with the rest. helm uninstall keeps them, and so the policies and journals.
  install: true

webhooks:
  # The API server must be able to reach the pods' port 9443, or Suture can repair nothing.
  enabled: true

rbac:
  # Read ConfigMaps, to find the dependencies that they name.
  configMaps: true
  # Read kubelets' and the API server's metrics, for the fault vector.
  signals: true
  # Delete pods, which no PodDisruptionBudget stops. Only a policy's blockedByPDB: DeleteUnready needs it.
  deletePods: false
  # Act as the account suture-runbook of a namespace that has one. Runbooks need it, and so do Destinations with a Secret.
  runbooks: true

sleep:
  # Act on SleepInfos, and install their CRD unless kube-green's is there. Their patches need rbac.runbooks.
  enabled: false
  # Read Secrets, where kube-green keeps its replica counts. Set it only while you move from kube-green.
  takeOver: false

alerts:
  # A Secret in suture-system whose key token Alertmanager must send. With one, alerts are received at port 8090 of the Service.
  tokenSecret: ""
  # A Secret of type kubernetes.io/tls for suture.suture-system.svc. Without one, that port is plain HTTP.
  tlsSecret: ""

serviceMonitor:
  # Needs the Prometheus Operator. It comes with an account that may read metrics and nothing else.
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  # Needs the Prometheus Operator.
  enabled: false
  labels: {}
dashboards:
  # A ConfigMap with the three dashboards, for Grafana's sidecar.
  enabled: false
  labels: {grafana_dashboard: "1"}

networkPolicy:
  # Keeps all but the replicas off the ring's port.
  enabled: false
  # NetworkPolicyPeers who may reach the webhooks (the API server), the metrics and the receiver of alerts. None means anyone.
  webhooksFrom: []
  metricsFrom: []
  alertsFrom: []

uninstallHook:
  # After helm uninstall, a Job wakes what is asleep, lifts Suture's taints, and removes its Lease and Secrets.
  enabled: true
