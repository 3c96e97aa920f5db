---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: clusterhealingpolicies.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: ClusterHealingPolicy
    listKind: ClusterHealingPolicyList
    plural: clusterhealingpolicies
    singular: clusterhealingpolicy
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workloads.mode
      name: Workloads
      type: string
    - jsonPath: .spec.nodes.mode
      name: Nodes
      type: string
    - jsonPath: .spec.racks.mode
      name: Racks
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ClusterHealingPolicy holds the rules for whole namespaces, nodes and racks, and the budgets that all repairs share.
          It is optional, and there is one, named "cluster".
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ClusterHealingPolicySpec has only optional sections.
            properties:
              budgets:
                description: Budgets bound the repairs in every namespace, whichever
                  policy covers it.
                properties:
                  cluster:
                    description: Cluster is the number in the whole cluster.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  clusterRuns:
                    description: ClusterRuns is the same for the whole cluster.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  massStopPercent:
                    description: MassStopPercent is the share of workloads failing
                      for no known cause beyond which only explained repairs go on.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  namespace:
                    description: Namespace is the number in one namespace.
                    format: int32
                    maximum: 10000
                    minimum: 1
                    type: integer
                  namespaceRuns:
                    description: NamespaceRuns is the number of Runbooks that may
                      be running in one namespace, apart from those that wait for
                      approval.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  nodePercent:
                    description: NodePercent is the share of nodes that may be tainted,
                      counting other people's cordons; one taint is always allowed.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  workloadPercent:
                    description: WorkloadPercent is the share of one workload's replicas,
                      rounded down; one is always allowed.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                type: object
              escalation:
                description: Escalation says where namespaces may have Suture send
                  messages.
                properties:
                  allowedHosts:
                    description: |-
                      AllowedHosts are those that a Destination outside suture-system may lead to:
                      names, *.example.test, IP addresses or CIDRs, each with a port if you like.
                    items:
                      maxLength: 261
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              holds:
                description: Holds say whom Suture never keeps waiting.
                properties:
                  exemptServiceAccounts:
                    description: ExemptServiceAccounts pass every hold. Each is "namespace/name".
                    items:
                      maxLength: 317
                      pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                type: object
              nodes:
                description: Nodes are the rules for nodes. Without them, nodes are
                  observed.
                properties:
                  badFor:
                    description: BadFor is how long a condition or a signal must stay
                      bad for the node to be blamed.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1s to 24h, such as 60s
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        >= duration('1s') && duration(self) <= duration('24h')
                  clearAfter:
                    description: ClearAfter is how long a blamed node's signals must
                      stay good for its taint to be lifted. It doubles with each relapse.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 1s to 24h, such as 5m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        >= duration('1s') && duration(self) <= duration('24h')
                  faultConditions:
                    description: FaultConditions are the types of node condition that
                      are a fault when they are True, beside those that Suture knows.
                    items:
                      maxLength: 316
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  handOff:
                    description: HandOff gives a node that stays at fault to a medik8s
                      remediator. Left out, none is.
                    properties:
                      after:
                        description: After is how long a node that still shows its
                          fault must have been tainted. The default is 5m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 24h, such as 5m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1s') && duration(self)
                            <= duration('24h')
                      mode:
                        default: Observe
                        description: Mode is Observe, in which every gate runs and
                          the remediation is a server-side dry run, or Enforce.
                        enum:
                        - Observe
                        - Enforce
                        type: string
                      template:
                        description: Template is the remediator's. Suture acts as
                          the service account suture-runbook of its namespace.
                        properties:
                          apiVersion:
                            description: APIVersion is the template's, and its remediations'.
                            maxLength: 317
                            pattern: ^[a-z0-9][-a-z0-9.]*/[a-z][a-z0-9]*$
                            type: string
                          kind:
                            description: Kind is that of its remediations, with Template
                              after it.
                            maxLength: 63
                            pattern: ^[A-Z][A-Za-z0-9]*Template$
                            type: string
                          name:
                            description: Name is the template's.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace is the template's, and its remediations'.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - apiVersion
                        - kind
                        - name
                        - namespace
                        type: object
                      timeout:
                        description: Timeout is how long the remediator has to make
                          the node well. The default is 20m.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1m to 24h, such as 20m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1m') && duration(self)
                            <= duration('24h')
                    required:
                    - template
                    type: object
                  ignoredConditions:
                    description: IgnoredConditions are the types of node condition
                      that are never a fault.
                    items:
                      maxLength: 316
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  maintenanceWindows:
                    description: MaintenanceWindows are the times at which Suture
                      taints no node and no rack.
                    items:
                      description: MaintenanceWindow is a weekly span of time.
                      properties:
                        days:
                          description: Days are the days on which the window opens.
                            None means every day.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          type: array
                          x-kubernetes-list-type: set
                        duration:
                          description: Duration is how long it stays open.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration from 1m to 168h, such as 2h
                            rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                              && duration(self) >= duration('1m') && duration(self)
                              <= duration('168h')
                        start:
                          description: Start is the time of day at which it opens,
                            such as "22:00".
                          maxLength: 5
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        timeZone:
                          default: UTC
                          description: TimeZone is the IANA zone of Days and Start.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IANA time zone, such as Europe/Rome
                            rule: self != 'Local' && !self.contains(':') && timestamp('2020-01-01T00:00:00Z').getHours(self)
                              >= 0
                      required:
                      - duration
                      - start
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  mode:
                    default: Observe
                    description: Mode is Observe, in which every gate runs and taints
                      are server-side dry runs, or Enforce.
                    enum:
                    - Observe
                    - Enforce
                    type: string
                  poolLabel:
                    description: PoolLabel is the node label that names a pool, beside
                      those of the common providers. The last usable node of a pool
                      is not tainted.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                    type: string
                  rackLabel:
                    description: RackLabel is the node label that names a rack. A
                      node without it is in no rack. The default is topology.kubernetes.io/rack.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                    type: string
                  selector:
                    description: Selector selects the nodes that Suture measures and
                      judges. Left out, it is all of them.
                    maxProperties: 2
                    properties:
                      matchExpressions:
                        description: MatchExpressions are requirements that an object
                          must all meet.
                        items:
                          description: Requirement relates a label's key to values.
                          properties:
                            key:
                              description: Key is the label's key.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: Operator says how the key relates to the
                                values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Values are for In and NotIn.
                              items:
                                description: LabelValue is the value of a label.
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .values
                            message: In and NotIn need values; Exists and DoesNotExist
                              take none
                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                              && size(self.values) > 0)
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        description: MatchLabels are labels that an object must all
                          have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: each key must be a valid label key
                          rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: 'has an unknown field: it takes only matchLabels and
                        matchExpressions'
                      rule: 'dyn(self).size() == (has(self.matchLabels) ? 1 : 0) +
                        (has(self.matchExpressions) ? 1 : 0)'
                type: object
              outages:
                description: Outages tune what counts as a shared outage.
                properties:
                  scope:
                    description: Scope is Cluster, or Namespace where namespaces share
                      nothing, so that failures in several at once are chance.
                    enum:
                    - Cluster
                    - Namespace
                    type: string
                type: object
              probes:
                description: Probes say which hosts outside the cluster Suture may
                  probe.
                properties:
                  allowedHosts:
                    description: |-
                      AllowedHosts are those outside the cluster that Suture may probe once a workload declares them:
                      names, *.example.test, IP addresses or CIDRs. With none, it probes nothing.
                    items:
                      maxLength: 261
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              racks:
                description: Racks are the rules for racks.
                properties:
                  mode:
                    default: Approve
                    description: Mode is Observe; Approve, in which a blamed rack's
                      healthy nodes are tainted once a person runs `suture approve`;
                      or Enforce.
                    enum:
                    - Observe
                    - Approve
                    - Enforce
                    type: string
                type: object
              workloads:
                description: Workloads are the rules for every workload in the selected
                  namespaces.
                properties:
                  blockedByPDB:
                    default: Wait
                    description: BlockedByPDB is Wait, or DeleteUnready to delete
                      an unready pod that its budget will not let go.
                    enum:
                    - Wait
                    - DeleteUnready
                    type: string
                  dependsOn:
                    description: DependsOn is what every selected workload needs,
                      in the entries of the annotation suture.dev/depends-on.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  maintenanceWindows:
                    description: MaintenanceWindows are the times at which Suture
                      repairs nothing.
                    items:
                      description: MaintenanceWindow is a weekly span of time.
                      properties:
                        days:
                          description: Days are the days on which the window opens.
                            None means every day.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          type: array
                          x-kubernetes-list-type: set
                        duration:
                          description: Duration is how long it stays open.
                          maxLength: 32
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration from 1m to 168h, such as 2h
                            rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                              && duration(self) >= duration('1m') && duration(self)
                              <= duration('168h')
                        start:
                          description: Start is the time of day at which it opens,
                            such as "22:00".
                          maxLength: 5
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        timeZone:
                          default: UTC
                          description: TimeZone is the IANA zone of Days and Start.
                          maxLength: 64
                          type: string
                          x-kubernetes-validations:
                          - message: must be an IANA time zone, such as Europe/Rome
                            rule: self != 'Local' && !self.contains(':') && timestamp('2020-01-01T00:00:00Z').getHours(self)
                              >= 0
                      required:
                      - duration
                      - start
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  mode:
                    default: Observe
                    description: Mode is Observe, in which every gate runs and evictions
                      are server-side dry runs, or Enforce.
                    enum:
                    - Observe
                    - Enforce
                    type: string
                  namespaceSelector:
                    description: NamespaceSelector selects namespaces by their labels;
                      {} is all of them.
                    maxProperties: 2
                    properties:
                      matchExpressions:
                        description: MatchExpressions are requirements that an object
                          must all meet.
                        items:
                          description: Requirement relates a label's key to values.
                          properties:
                            key:
                              description: Key is the label's key.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              type: string
                            operator:
                              description: Operator says how the key relates to the
                                values.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: Values are for In and NotIn.
                              items:
                                description: LabelValue is the value of a label.
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                                type: string
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .values
                            message: In and NotIn need values; Exists and DoesNotExist
                              take none
                            rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                              && size(self.values) > 0)
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          description: LabelValue is the value of a label.
                          maxLength: 63
                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                          type: string
                        description: MatchLabels are labels that an object must all
                          have.
                        maxProperties: 32
                        type: object
                        x-kubernetes-validations:
                        - message: each key must be a valid label key
                          rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: 'has an unknown field: it takes only matchLabels and
                        matchExpressions'
                      rule: 'dyn(self).size() == (has(self.matchLabels) ? 1 : 0) +
                        (has(self.matchExpressions) ? 1 : 0)'
                  optInKinds:
                    description: |-
                      OptInKinds are the owners, beside Deployment, whose pods may be replaced: StatefulSet, Rollout,
                      or an operator's kind, with or without its group (Cluster.postgresql.cnpg.io).
                    items:
                      maxLength: 317
                      pattern: ^[A-Z][A-Za-z0-9]*(\.[a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$
                      type: string
                      x-kubernetes-validations:
                      - message: bare, Job and DaemonSet pods are never touched
                        rule: '!(self in [''Pod'', ''Job'', ''CronJob'', ''DaemonSet''])'
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  scaleUp:
                    description: |-
                      ScaleUp is Report, or Hold to refuse a HorizontalPodAutoscaler's scale-up, in Enforce and for two minutes at most,
                      while the workload's cause is Dependency or Node. Left out, it comes from the ClusterHealingPolicy, and is otherwise Report.
                    enum:
                    - Report
                    - Hold
                    type: string
                  thresholds:
                    description: Thresholds tune when a pod is sick, and when Suture
                      tries again or gives up.
                    properties:
                      failuresToLatch:
                        description: FailuresToLatch is how many failed attempts in
                          a row, within an hour, put a revision in Degraded-Stabilized.
                        format: int32
                        maximum: 6
                        minimum: 1
                        type: integer
                      retryAfter:
                        description: RetryAfter is the wait after a first failed or
                          refused attempt. It doubles with each further one.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 10m, such as 30s
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1s') && duration(self)
                            <= duration('10m')
                      startWithin:
                        description: StartWithin is how long a scheduled pod may take
                          to turn Ready, beyond what its probes allow.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 24h, such as 5m
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1s') && duration(self)
                            <= duration('24h')
                      steadyAfter:
                        description: SteadyAfter is how long a pod must stay Ready
                          to be steady, and for its repair to be a success.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 10m, such as 60s
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1s') && duration(self)
                            <= duration('10m')
                      unreadyFor:
                        description: UnreadyFor is how long a running pod that was
                          Ready must be unready to be sick.
                        maxLength: 32
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration from 1s to 24h, such as 45s
                          rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$')
                            && duration(self) >= duration('1s') && duration(self)
                            <= duration('24h')
                    type: object
                required:
                - namespaceSelector
                type: object
            type: object
          status:
            description: DirectiveStatus says whether Suture has taken in a policy
              or a pause.
            properties:
              conditions:
                description: Conditions are Ready and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  speak of.
                format: int64
                type: integer
            type: object
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be cluster
          rule: self.metadata.name == 'cluster'
    served: true
    storage: true
    subresources:
      status: {}
