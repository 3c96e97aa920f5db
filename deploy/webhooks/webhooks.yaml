# For replicas that run outside the cluster. It is written from deploy/chart by: make manual
# Each url is a placeholder, where the leader puts its own address.
# Suture's admission rules. The leader puts its authority in each caBundle.
# Whom a rule binds is settled in matchConditions, inside the API server, so that it holds with Suture dead or compromised.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: suture
  labels: {"app.kubernetes.io/name":"suture","suture.dev/chart":"suture"}
webhooks:
  # Suture's own accounts disrupt nothing that an open window does not list.
  - name: window.suture.dev
    clientConfig: {url: "https://127.0.0.1:1/window"}
    failurePolicy: Fail
    timeoutSeconds: 3 # so that a window has room for another try
    sideEffects: None
    admissionReviewVersions: [v1]
    rules:
      # A Runbook may change any kind. For every other writer, the first condition is false.
      - {apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*/*"]}
    matchConditions:
      # Of Suture's own account, an eviction, a pod's deletion, and a change of a node or of what can sleep.
      # Of a suture-runbook, all but asking what it may do.
      - name: by-suture
        expression: >-
          request.userInfo.?username.orValue('') == 'system:serviceaccount:suture-system:suture' ?
            [request.operation, request.resource.group, request.resource.resource, request.?subResource.orValue('')] in [
              ['CREATE', '', 'pods', 'eviction'], ['DELETE', '', 'pods', ''], ['UPDATE', '', 'nodes', ''],
              ['UPDATE', 'apps', 'deployments', ''], ['UPDATE', 'apps', 'statefulsets', ''], ['UPDATE', 'batch', 'cronjobs', '']] :
          request.userInfo.?username.orValue('').matches('^system:serviceaccount:[^:]+:suture-runbook$') &&
            !(request.resource.group in ['authorization.k8s.io', 'authentication.k8s.io'] && request.resource.resource.startsWith('selfsubject'))
      # Observe mode works with every webhook down.
      - name: no-dry-run
        expression: "!request.dryRun"
      # So does lifting the taint.
      - name: no-undo
        expression: >-
          request.resource.resource != 'nodes' || request.userInfo.username != 'system:serviceaccount:suture-system:suture' ||
          object.spec.?taints.orValue([]).exists(t, t.key.startsWith('suture.dev/') && !(t in oldObject.spec.?taints.orValue([])))
      # And so does waking: a write that removes the saved value, in the writer's own namespace if that is a suture-runbook.
      # A top-level field or a pod template may change only if the saved value names it. To ask that of every field would
      # strand an object whose other fields follow from the one that wakes, as a Service's ports follow from its type.
      - name: no-wake
        expression: >-
          !(request.operation == 'UPDATE' && request.?subResource.orValue('') == '' && request.resource.resource != 'secrets' &&
            request.userInfo.?username.orValue('') in [
              'system:serviceaccount:suture-system:suture', 'system:serviceaccount:' + request.?namespace.orValue('') + ':suture-runbook'] &&
            oldObject.?metadata.?namespace.hasValue() &&
            oldObject.metadata.?annotations[?'suture.dev/asleep'].hasValue() && !object.metadata.?annotations[?'suture.dev/asleep'].hasValue() &&
            ['finalizers', 'ownerReferences'].all(key, object.metadata[?key] == oldObject.metadata[?key]) &&
            [object, oldObject].all(either, either.all(key, key in ['metadata', 'status'] || object[?key] == oldObject[?key] ||
              oldObject.metadata.annotations['suture.dev/asleep'].contains('"/' + key))) &&
            ['template', 'jobTemplate'].all(key, object.?spec[?key] == oldObject.?spec[?key] ||
              ['"/spec"', '"/spec/' + key].exists(path, oldObject.metadata.annotations['suture.dev/asleep'].contains(path))))

  # Other automation waits while Suture repairs a workload.
  - name: hold.suture.dev
    clientConfig: {url: "https://127.0.0.1:1/hold"}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    admissionReviewVersions: [v1]
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction]}
      - {apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [pods]}
    matchConditions:
      # This leaves out people, kubelets, the scheduler, and a controller manager that has one identity.
      - name: by-a-service-account
        expression: request.userInfo.username.startsWith('system:serviceaccount:')
      # By name, since kube-system is also where deschedulers and the like are installed.
      - name: by-no-controller-of-kubernetes
        expression: >-
          !(request.userInfo.username in [
            'cronjob-controller', 'daemon-set-controller', 'device-taint-eviction-controller', 'generic-garbage-collector',
            'job-controller', 'namespace-controller', 'node-controller', 'persistent-volume-binder', 'pod-garbage-collector',
            'replicaset-controller', 'replication-controller', 'statefulset-controller'
          ].map(name, 'system:serviceaccount:kube-system:' + name))
      - name: not-by-suture
        expression: >-
          request.userInfo.username != 'system:serviceaccount:suture-system:suture' &&
          !request.userInfo.username.endsWith(':suture-runbook')
      - name: in-no-system-namespace
        expression: "!request.namespace.matches('^(kube-|openshift-|suture-system$)')"
      # The pods of a collection are reviewed one after another, so a webhook that hangs would time the whole call out.
      - name: no-collection
        expression: request.?name.orValue('') != ''
      # A dry run of kubectl drain says so only in the Eviction.
      - name: no-dry-run
        expression: >-
          !request.dryRun && (request.operation == 'DELETE' || object.?deleteOptions.?dryRun.orValue([]).size() == 0)

  # Where a policy opts in, an autoscaler adds no replica that could only fail as the others do.
  - name: scale.suture.dev
    clientConfig: {url: "https://127.0.0.1:1/scale"}
    failurePolicy: Ignore
    timeoutSeconds: 2
    sideEffects: None
    admissionReviewVersions: [v1]
    rules:
      - {apiGroups: ["*"], apiVersions: ["*"], operations: [UPDATE], resources: ["*/scale"], scope: Namespaced}
    matchConditions:
      - name: by-the-autoscaler
        expression: >-
          request.userInfo.username in ['system:serviceaccount:kube-system:horizontal-pod-autoscaler', 'system:kube-controller-manager']
      - name: adds-replicas
        expression: object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)
      - name: in-no-system-namespace
        expression: "!request.namespace.matches('^(kube-|openshift-|suture-system$)')"
