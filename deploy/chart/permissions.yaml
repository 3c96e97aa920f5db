# Every permission that Suture has. The templates make roles of this, suture run and suture doctor check a cluster
# against it, and docs/permissions.md is written from it.
#
# A role is in the manifest that its part names, and is bound to its account, if it has one. It is a ClusterRole unless it has a namespace.
# A rule that is watched moves to the listed namespaces, if any are. One with a value is granted only while that value of rbac is true.
# The part sleep comes only with sleep.enabled, and take-over only with sleep.takeOver as well.
- name: suture
  part: account
  account: suture
  required: true
  rules:
    - why: To see failures, and to look at a pod again just before it is removed
      watched: true
      rule: {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
    - why: To know whose each pod is, and what its owner wants
      watched: true
      rule: {apiGroups: [apps], resources: [deployments, daemonsets, replicasets, statefulsets], verbs: [list, watch]}
    - why: To name the budget that blocks a repair
      watched: true
      rule: {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
    - why: To match a policy's namespaceSelector, and to leave alone a namespace that is being deleted
      rule: {apiGroups: [""], resources: [namespaces], verbs: [get, list, watch]}
    - why: To learn why a pod cannot be created, placed or started
      watched: true
      rule: {apiGroups: [""], resources: [events, persistentvolumeclaims], verbs: [list, watch]}
    - why: To find what a workload needs
      watched: true
      rule: {apiGroups: [""], resources: [services], verbs: [list, watch]}
    - why: To see whether that is up
      watched: true
      rule: {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    - why: To read the template of a pod's replacement
      watched: true
      rule: {apiGroups: [apps], resources: [replicasets, statefulsets], verbs: [get]}
    - why: To ask whether that replacement would be admitted. The policy suture-creates-no-pod allows only dry runs
      watched: true
      rule: {apiGroups: [""], resources: [pods], verbs: [create]}
    - why: To tell whether a quota has room once the old pod has gone
      watched: true
      rule: {apiGroups: [""], resources: [resourcequotas], verbs: [list]}
    - why: To repair
      watched: true
      rule: {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
    - why: To see nodes, and to add and lift the taint. The policy suture-changes-only-its-taint allows no other change
      rule: {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
    - why: To follow the namespaces' policies
      watched: true
      rule: {apiGroups: [suture.dev], resources: [healingpolicies], verbs: [list, watch]}
    - why: To follow the cluster's policy
      rule: {apiGroups: [suture.dev], resources: [clusterhealingpolicies], verbs: [list, watch]}
    - why: To follow pauses, and to look for one just before a repair
      rule: {apiGroups: [suture.dev], resources: [pauses], verbs: [get, list, watch]}
    - why: To keep workloads' records and journals
      watched: true
      rule: {apiGroups: [suture.dev], resources: [workloadhealths], verbs: [get, list, watch, create, patch, delete]}
    - why: To keep those of nodes, racks and shared outages
      rule: {apiGroups: [suture.dev], resources: [nodehealths, grouphealths], verbs: [get, list, watch, create, patch, delete]}
    - why: To say what it has decided of a workload, and that it has taken a policy in
      watched: true
      rule: {apiGroups: [suture.dev], resources: [healingpolicies/status, workloadhealths/status], verbs: [patch]}
    - why: The same, for what has no namespace
      rule: {apiGroups: [suture.dev], resources: [clusterhealingpolicies/status, pauses/status, nodehealths/status, grouphealths/status], verbs: [patch]}
    - why: To tell of each turn where kubectl describe shows it. Those of nodes are in the namespace default
      watched: true
      alsoIn: default
      rule: {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}

- name: suture
  namespace: kube-node-lease
  part: account
  account: suture
  required: true
  rules:
    - why: To see that a node has stopped renewing its Lease
      rule: {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch]}

- name: suture
  namespace: suture-system
  part: account
  account: suture
  required: true
  rules:
    - why: To make the Lease where replicas meet, and to try by a dry run whether the control plane is well
      rule: {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
    - why: To find the ring, and to lead it
      rule: {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [suture], verbs: [get, update]}
    - why: To keep the fence, and the public key that the leader's windows are checked with
      rule: {apiGroups: [""], resources: [secrets], resourceNames: [suture-fence], verbs: [get, update]}
    - why: To keep the authority by which replicas know each other, and the API server knows them
      rule: {apiGroups: [""], resources: [secrets], resourceNames: [suture-ca], verbs: [get, update]}
    - why: To make those two. The policy suture-writes-only-its-secrets allows no other
      rule: {apiGroups: [""], resources: [secrets], verbs: [create]}

- name: suture-configmaps
  part: account
  account: suture
  rules:
    - why: To find dependencies that a pod takes from a ConfigMap
      watched: true
      value: configMaps
      rule: {apiGroups: [""], resources: [configmaps], verbs: [get]}

- name: suture-autoscalers
  part: account
  account: suture
  rules:
    - why: To see an autoscaler that would add replicas to a workload that cannot use them
      watched: true
      rule: {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [list, watch]}

- name: suture-webhooks
  part: account
  account: suture
  rules:
    - why: To tell the API server where its webhooks are and whom to trust there. The policy suture-only-points-its-webhooks allows no other change
      rule: {apiGroups: [admissionregistration.k8s.io], resources: [validatingwebhookconfigurations], resourceNames: [suture], verbs: [get, watch, update]}

- name: suture-opt-ins
  part: account
  account: suture
  rules:
    - why: "To carry out a policy's blockedByPDB: DeleteUnready"
      watched: true
      value: deletePods
      rule: {apiGroups: [""], resources: [pods], verbs: [delete]}
    - why: To see Argo Rollouts, which a policy may opt in
      watched: true
      rule: {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list, watch]}

- name: suture-runbooks
  part: account
  account: suture
  rules:
    - why: To follow Runbooks
      watched: true
      rule: {apiGroups: [suture.dev], resources: [runbooks], verbs: [get, list, watch]}
    - why: To make their runs, and to remove the old ones
      watched: true
      rule: {apiGroups: [suture.dev], resources: [runbookruns], verbs: [get, list, watch, create, delete]}
    - why: To record alerts, and each step before it is taken
      watched: true
      rule: {apiGroups: [suture.dev], resources: [runbooks/status, runbookruns/status], verbs: [patch]}
    - why: To act for a namespace's owners, with only what they have granted to this account
      watched: true
      alsoIn: suture-system
      value: runbooks
      rule: {apiGroups: [""], resources: [serviceaccounts], resourceNames: [suture-runbook], verbs: [get, impersonate]}

- name: suture-escalation
  part: account
  account: suture
  rules:
    - why: To follow Destinations. Those in suture-system hear of the whole cluster
      watched: true
      alsoIn: suture-system
      rule: {apiGroups: [suture.dev], resources: [destinations], verbs: [get, list, watch]}
    - why: To remember which messages have been sent
      watched: true
      alsoIn: suture-system
      rule: {apiGroups: [suture.dev], resources: [destinations/status], verbs: [patch]}

- name: suture-metrics-guard
  part: account
  account: suture
  rules:
    - why: To learn who is asking for its metrics
      rule: {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
    - why: To learn whether they may have them
      rule: {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}

- name: suture-sleep
  part: sleep
  account: suture
  rules:
    - why: To follow SleepInfos
      watched: true
      rule: {apiGroups: [kube-green.com], resources: [sleepinfos], verbs: [get, list, watch]}
    - why: To say where each stands
      watched: true
      rule: {apiGroups: [kube-green.com], resources: [sleepinfos/status], verbs: [patch]}
    - why: To remember where something is asleep
      watched: true
      rule: {apiGroups: [suture.dev], resources: [sleeprecords], verbs: [get, list, watch, create, update, delete]}
    - why: To scale to zero and back. The policy suture-only-sleeps-and-wakes allows no other change
      watched: true
      rule: {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, patch]}
    - why: To suspend and resume, under the same policy
      watched: true
      rule: {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, watch, patch]}

- name: suture-take-over
  part: take-over
  account: suture
  rules:
    - why: To read the values that kube-green has saved. RBAC cannot confine this to the names sleepinfo-*, so it is every Secret
      watched: true
      rule: {apiGroups: [""], resources: [secrets], verbs: [get]}

- name: suture-scraper-tokens
  namespace: suture-system
  part: scraper
  account: suture
  rules:
    - why: To get short-lived tokens for suture-scraper, and for no other account
      value: signals
      rule: {apiGroups: [""], resources: [serviceaccounts/token], resourceNames: [suture-scraper], verbs: [create]}

- name: suture-etcd-latency
  part: scraper
  account: suture
  rules:
    - why: To read from the API server how long etcd takes
      value: signals
      rule: {nonResourceURLs: [/metrics], verbs: [get]}

- name: suture-scraper
  part: scraper
  account: suture-scraper
  rules:
    - why: To read kubelets' metrics. Never grant nodes/proxy, where even get permits exec in any container
      value: signals
      rule: {apiGroups: [""], resources: [nodes/stats, nodes/metrics], verbs: [get]}

- name: suture-metrics-reader
  part: metrics
  account: suture-metrics
  rules:
    - why: To scrape Suture. Bind your own Prometheus to this role, if it has none like it
      rule: {nonResourceURLs: [/metrics], verbs: [get]}

- name: suture-uninstall
  part: uninstall
  account: suture-uninstall
  rules:
    - why: To lift Suture's taints
      rule: {apiGroups: [""], resources: [nodes], verbs: [get, list, patch]}
    - why: To name the nodes that a remediator still has
      rule: {apiGroups: [suture.dev], resources: [nodehealths], verbs: [list]}

- name: suture-uninstall-sleep
  part: uninstall-sleep
  account: suture-uninstall
  rules:
    - why: To learn where something may be asleep, and to drop the record once all is awake
      rule: {apiGroups: [suture.dev], resources: [sleeprecords], verbs: [list, delete]}
    - why: To wake workloads. The policy suture-uninstall allows no other change
      rule: {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list, patch]}
    - why: To resume CronJobs, under the same policy
      rule: {apiGroups: [batch], resources: [cronjobs], verbs: [get, list, patch]}
    - why: To wake what a patch put to sleep, as the account that did so
      value: runbooks
      rule: {apiGroups: [""], resources: [serviceaccounts], resourceNames: [suture-runbook], verbs: [get, impersonate]}

- name: suture-uninstall
  namespace: suture-system
  part: uninstall
  account: suture-uninstall
  rules:
    - why: To make sure that Suture has gone
      rule: {apiGroups: [apps], resources: [deployments], resourceNames: [suture], verbs: [get]}
    - why: To remove the Lease that the replicas made
      rule: {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [suture], verbs: [delete]}
    - why: To remove the Secrets that they made
      rule: {apiGroups: [""], resources: [secrets], resourceNames: [suture-ca, suture-fence], verbs: [delete]}
