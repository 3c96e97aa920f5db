apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: "unix://{{.Socket}}"
# Given no serving certificate, the kubelet signs its own, as on most clusters.
authorization:
  mode: Webhook
authentication:
  anonymous:
    enabled: false
  webhook:
    enabled: true
  x509:
    clientCAFile: "{{.ClientCA}}"
podLogsDir: "{{.Dir}}/pod-logs"
volumePluginDir: "{{.Dir}}/volume-plugins"
resolvConf: ""
makeIPTablesUtilChains: false

# Take the host as it is.
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
featureGates:
  KubeletInUserNamespace: true # carry on when a kernel setting is read-only
# The one image cannot be pulled again, and a full disk on the host is not the node's fault.
imageGCHighThresholdPercent: 100
evictionHard:
  memory.available: 100Mi
  nodefs.inodesFree: 5%
# If memory runs out, the lab goes first.
oomScoreAdj: 800
