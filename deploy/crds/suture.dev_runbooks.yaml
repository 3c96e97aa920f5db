---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: runbooks.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: Runbook
    listKind: RunbookList
    plural: runbooks
    singular: runbook
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Runbook is a team's own repair: when it is due, its steps, and how to tell that it has helped.
          Its runs act as the service account suture-runbook of its namespace, and on nothing outside that.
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
            description: RunbookSpec says when to run, and what.
            properties:
              cooldown:
                description: Cooldown is the least time from the end of one run until
                  the trigger starts another. The default is 10m, and none for a schedule.
                maxLength: 16
                type: string
                x-kubernetes-validations:
                - message: must be a duration of 168h at most, such as 90s, 10m or
                    1h30m
                  rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                    <= duration('168h')
              failuresToLatch:
                description: FailuresToLatch is how many runs must fail in a row for
                  Suture to start no more. The default is 3.
                format: int32
                maximum: 20
                minimum: 1
                type: integer
              mode:
                default: Observe
                description: Mode is Observe, in which each change is a server-side
                  dry run and nothing is waited for, or Enforce.
                enum:
                - Observe
                - Enforce
                type: string
              steps:
                description: Steps are taken in order.
                items:
                  description: Step is one thing that a run does or waits for.
                  properties:
                    approval:
                      description: Approval waits for a person to run suture runbook
                        approve.
                      properties:
                        message:
                          description: Message tells them what they would be approving.
                          maxLength: 512
                          type: string
                      type: object
                    evict:
                      description: Evict replaces a pod, or each pod of a workload,
                        within its disruption budget.
                      properties:
                        atOnce:
                          description: AtOnce is how many replacements may be unready
                            at one time, if the budgets allow. The default is 1.
                          format: int32
                          maximum: 64
                          minimum: 1
                          type: integer
                      type: object
                    job:
                      description: Job runs a Job, and waits for it to complete.
                      properties:
                        env:
                          description: Env is added to the environment of each of
                            its containers.
                          items:
                            description: Variable is one of a Job's environment.
                            properties:
                              name:
                                description: Name is the variable's.
                                maxLength: 128
                                pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                                type: string
                              valueFrom:
                                description: ValueFrom gives its text.
                                maxLength: 2048
                                minLength: 1
                                type: string
                            required:
                            - name
                            - valueFrom
                            type: object
                          maxItems: 16
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        spec:
                          description: Spec is that of a batch/v1 Job. Unless it says
                            otherwise, its pod is tried once.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - spec
                      type: object
                    keep:
                      description: Keep leaves the step's change in place whatever
                        becomes of the run.
                      type: boolean
                    name:
                      description: Name is the step's own in its Runbook.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    patch:
                      description: Patch sets fields of the target.
                      items:
                        description: Field is one field of an object, and what is
                          to become of it. It has one of value, valueFrom and remove.
                        properties:
                          path:
                            description: Path is a JSON Pointer, in which name=app
                              stands for the item of a list that has that name.
                            maxLength: 512
                            pattern: ^(/[^/]+)+$
                            type: string
                          remove:
                            description: Remove takes the field away.
                            type: boolean
                          value:
                            description: Value is what the field is set to.
                            x-kubernetes-preserve-unknown-fields: true
                          valueFrom:
                            description: ValueFrom works that out.
                            maxLength: 2048
                            minLength: 1
                            type: string
                        required:
                        - path
                        type: object
                      maxItems: 16
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    rollBack:
                      description: RollBack returns a Deployment to the latest earlier
                        revision that still serves or, if none does, to the one before.
                      type: object
                    scale:
                      description: Scale sets the target's replicas.
                      properties:
                        replicas:
                          description: Replicas is the number.
                          format: int32
                          minimum: 0
                          type: integer
                        replicasFrom:
                          description: ReplicasFrom works it out.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: must have either replicas or replicasFrom
                        rule: has(self.replicas) != has(self.replicasFrom)
                    target:
                      description: Target is its object, if that is not the Runbook's
                        or, for an undo, the step's.
                      properties:
                        apiVersion:
                          description: APIVersion may be left out for a workload,
                            a Pod, a Service, a ConfigMap, a claim or an autoscaler.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][a-z0-9]*$
                          type: string
                        kind:
                          description: Kind is the object's, such as Deployment.
                          maxLength: 63
                          pattern: ^[A-Z][A-Za-z0-9]*$
                          type: string
                        name:
                          description: Name is the object's.
                          maxLength: 253
                          minLength: 1
                          type: string
                        nameFrom:
                          description: NameFrom works it out from trigger.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - kind
                      type: object
                      x-kubernetes-validations:
                      - message: must have either name or nameFrom
                        rule: has(self.name) != has(self.nameFrom)
                      - message: cannot be a Secret, as a run records what it changes;
                          use a job
                        rule: self.kind != 'Secret'
                    timeout:
                      description: Timeout is how long it may take. The default is
                        10m, and 1h for an approval.
                      maxLength: 16
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration of 168h at most, such as 90s,
                          10m or 1h30m
                        rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                          <= duration('168h')
                    undo:
                      description: Undo takes the step back if the run fails or is
                        cancelled. Without it, scale, patch and rollBack put back
                        what they found.
                      properties:
                        evict:
                          description: Evict replaces a pod, or each pod of a workload,
                            within its disruption budget.
                          properties:
                            atOnce:
                              description: AtOnce is how many replacements may be
                                unready at one time, if the budgets allow. The default
                                is 1.
                              format: int32
                              maximum: 64
                              minimum: 1
                              type: integer
                          type: object
                        job:
                          description: Job runs a Job, and waits for it to complete.
                          properties:
                            env:
                              description: Env is added to the environment of each
                                of its containers.
                              items:
                                description: Variable is one of a Job's environment.
                                properties:
                                  name:
                                    description: Name is the variable's.
                                    maxLength: 128
                                    pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                                    type: string
                                  valueFrom:
                                    description: ValueFrom gives its text.
                                    maxLength: 2048
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                - valueFrom
                                type: object
                              maxItems: 16
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            spec:
                              description: Spec is that of a batch/v1 Job. Unless
                                it says otherwise, its pod is tried once.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - spec
                          type: object
                        patch:
                          description: Patch sets fields of the target.
                          items:
                            description: Field is one field of an object, and what
                              is to become of it. It has one of value, valueFrom and
                              remove.
                            properties:
                              path:
                                description: Path is a JSON Pointer, in which name=app
                                  stands for the item of a list that has that name.
                                maxLength: 512
                                pattern: ^(/[^/]+)+$
                                type: string
                              remove:
                                description: Remove takes the field away.
                                type: boolean
                              value:
                                description: Value is what the field is set to.
                                x-kubernetes-preserve-unknown-fields: true
                              valueFrom:
                                description: ValueFrom works that out.
                                maxLength: 2048
                                minLength: 1
                                type: string
                            required:
                            - path
                            type: object
                          maxItems: 16
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        rollBack:
                          description: RollBack returns a Deployment to the latest
                            earlier revision that still serves or, if none does, to
                            the one before.
                          type: object
                        scale:
                          description: Scale sets the target's replicas.
                          properties:
                            replicas:
                              description: Replicas is the number.
                              format: int32
                              minimum: 0
                              type: integer
                            replicasFrom:
                              description: ReplicasFrom works it out.
                              maxLength: 2048
                              minLength: 1
                              type: string
                          type: object
                          x-kubernetes-validations:
                          - message: must have either replicas or replicasFrom
                            rule: has(self.replicas) != has(self.replicasFrom)
                        target:
                          description: Target is its object, if that is not the Runbook's
                            or, for an undo, the step's.
                          properties:
                            apiVersion:
                              description: APIVersion may be left out for a workload,
                                a Pod, a Service, a ConfigMap, a claim or an autoscaler.
                              maxLength: 317
                              pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][a-z0-9]*$
                              type: string
                            kind:
                              description: Kind is the object's, such as Deployment.
                              maxLength: 63
                              pattern: ^[A-Z][A-Za-z0-9]*$
                              type: string
                            name:
                              description: Name is the object's.
                              maxLength: 253
                              minLength: 1
                              type: string
                            nameFrom:
                              description: NameFrom works it out from trigger.
                              maxLength: 2048
                              minLength: 1
                              type: string
                          required:
                          - kind
                          type: object
                          x-kubernetes-validations:
                          - message: must have either name or nameFrom
                            rule: has(self.name) != has(self.nameFrom)
                          - message: cannot be a Secret, as a run records what it
                              changes; use a job
                            rule: self.kind != 'Secret'
                        timeout:
                          description: Timeout is how long it may take. The default
                            is 10m, and 1h for an approval.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of 168h at most, such as 90s,
                              10m or 1h30m
                            rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                              <= duration('168h')
                      type: object
                      x-kubernetes-validations:
                      - message: an undo must have exactly one of evict, scale, patch,
                          rollBack and job
                        rule: '[has(self.evict), has(self.scale), has(self.patch),
                          has(self.rollBack), has(self.job)].exists_one(set, set)'
                    wait:
                      description: Wait waits for a condition.
                      properties:
                        for:
                          description: For is how long it must hold without a break.
                            In a wait with no until, it is a plain delay.
                          maxLength: 16
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of 168h at most, such as 90s,
                              10m or 1h30m
                            rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                              <= duration('168h')
                        query:
                          description: Query is sent to Prometheus as it is written,
                            and must give one number, which until knows as value.
                          maxLength: 4096
                          minLength: 1
                          type: string
                        until:
                          description: Until is the condition.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: a query needs an until, such as value < 0.3
                        rule: '!has(self.query) || has(self.until)'
                    when:
                      description: When must be true as the step begins, or the step
                        is skipped.
                      maxLength: 2048
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: a step must have exactly one of evict, scale, patch,
                      rollBack, job, wait and approval
                    rule: '[has(self.evict), has(self.scale), has(self.patch), has(self.rollBack),
                      has(self.job), has(self.wait), has(self.approval)].exists_one(set,
                      set)'
                  - message: a step cannot have both undo and keep
                    rule: '!(has(self.undo) && has(self.keep) && self.keep)'
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              target:
                description: Target is the object of every step that names none.
                properties:
                  apiVersion:
                    description: APIVersion may be left out for a workload, a Pod,
                      a Service, a ConfigMap, a claim or an autoscaler.
                    maxLength: 317
                    pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][a-z0-9]*$
                    type: string
                  kind:
                    description: Kind is the object's, such as Deployment.
                    maxLength: 63
                    pattern: ^[A-Z][A-Za-z0-9]*$
                    type: string
                  name:
                    description: Name is the object's.
                    maxLength: 253
                    minLength: 1
                    type: string
                  nameFrom:
                    description: NameFrom works it out from trigger.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - kind
                type: object
                x-kubernetes-validations:
                - message: must have either name or nameFrom
                  rule: has(self.name) != has(self.nameFrom)
                - message: cannot be a Secret, as a run records what it changes; use
                    a job
                  rule: self.kind != 'Secret'
              trigger:
                description: Trigger starts a run. Without one, only suture runbook
                  run does.
                properties:
                  alert:
                    description: Alert fires with an alert from Alertmanager.
                    properties:
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: MatchLabels are labels that the alert must all
                          have.
                        maxProperties: 32
                        minProperties: 1
                        type: object
                    required:
                    - matchLabels
                    type: object
                  finding:
                    description: Finding fires while Suture finds a workload of the
                      namespace sick.
                    properties:
                      cause:
                        description: Cause is the finding's, such as Release.
                        enum:
                        - Admission
                        - Unschedulable
                        - Config
                        - Dependency
                        - Release
                        - Node
                        - Pod
                        - Unknown
                        maxLength: 32
                        type: string
                      exit:
                        description: Exit is Kubernetes' word on why a failing container
                          last ended, such as OOMKilled.
                        maxLength: 64
                        type: string
                      kind:
                        description: Kind is the workload's. The default is Deployment.
                        maxLength: 317
                        type: string
                      reason:
                        description: Reason is that of the workload's record, such
                          as Latched.
                        maxLength: 64
                        type: string
                      selector:
                        description: Selector selects workloads by their labels. Left
                          out, it is all in the namespace.
                        maxProperties: 2
                        properties:
                          matchExpressions:
                            description: MatchExpressions are requirements that an
                              object must all meet.
                            items:
                              description: Requirement relates a label's key to values.
                              properties:
                                key:
                                  description: Key is the label's key.
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  type: string
                                operator:
                                  description: Operator says how the key relates to
                                    the values.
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
                            description: MatchLabels are labels that an object must
                              all have.
                            maxProperties: 32
                            type: object
                            x-kubernetes-validations:
                            - message: each key must be a valid label key
                              rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                        type: object
                        x-kubernetes-map-type: atomic
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                        - message: 'has an unknown field: it takes only matchLabels
                            and matchExpressions'
                          rule: 'dyn(self).size() == (has(self.matchLabels) ? 1 :
                            0) + (has(self.matchExpressions) ? 1 : 0)'
                    type: object
                    x-kubernetes-validations:
                    - message: must have a cause, a reason or an exit
                      rule: has(self.cause) || has(self.reason) || has(self.exit)
                  promql:
                    description: PromQL fires while a query's value meets a condition.
                    properties:
                      for:
                        description: For is how long it must have held. The default
                          is 1m.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration of 168h at most, such as 90s,
                            10m or 1h30m
                          rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                            <= duration('168h')
                      query:
                        description: Query is sent to Prometheus as it is written,
                          and must give one number.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      when:
                        description: When is the condition on value.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - query
                    - when
                    type: object
                  schedule:
                    description: Schedule fires at set times.
                    properties:
                      cron:
                        description: Cron has five fields, as in "30 3 * * 1-5", or
                          is such as @daily or @every 6h.
                        maxLength: 128
                        minLength: 1
                        type: string
                      startWithin:
                        description: StartWithin is how late a run may start. The
                          default is 1h.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration of 168h at most, such as 90s,
                            10m or 1h30m
                          rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                            <= duration('168h')
                      timeZone:
                        description: TimeZone is an IANA name, such as Europe/Rome.
                          The default is UTC.
                        maxLength: 64
                        type: string
                    required:
                    - cron
                    type: object
                type: object
                x-kubernetes-validations:
                - message: must have exactly one of alert, finding, schedule and promql
                  rule: '[has(self.alert), has(self.finding), has(self.schedule),
                    has(self.promql)].exists_one(set, set)'
              verify:
                description: Verify tells that the trouble is gone. Left out, it waits
                  for the trigger to stop firing.
                properties:
                  for:
                    description: For is how long it must hold without a break. In
                      a wait with no until, it is a plain delay.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of 168h at most, such as 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                        <= duration('168h')
                  query:
                    description: Query is sent to Prometheus as it is written, and
                      must give one number, which until knows as value.
                    maxLength: 4096
                    minLength: 1
                    type: string
                  rounds:
                    description: Rounds is how many times the steps may be taken before
                      the run has failed. The default is 1.
                    format: int32
                    maximum: 5
                    minimum: 1
                    type: integer
                  target:
                    description: Target is the object that the condition speaks of,
                      if that is not the Runbook's.
                    properties:
                      apiVersion:
                        description: APIVersion may be left out for a workload, a
                          Pod, a Service, a ConfigMap, a claim or an autoscaler.
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z][a-z0-9]*$
                        type: string
                      kind:
                        description: Kind is the object's, such as Deployment.
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]*$
                        type: string
                      name:
                        description: Name is the object's.
                        maxLength: 253
                        minLength: 1
                        type: string
                      nameFrom:
                        description: NameFrom works it out from trigger.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - kind
                    type: object
                    x-kubernetes-validations:
                    - message: must have either name or nameFrom
                      rule: has(self.name) != has(self.nameFrom)
                    - message: cannot be a Secret, as a run records what it changes;
                        use a job
                      rule: self.kind != 'Secret'
                  timeout:
                    description: Timeout is how long the trouble has to go. The default
                      is 10m, beyond the time that the condition must hold for.
                    maxLength: 16
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration of 168h at most, such as 90s, 10m
                        or 1h30m
                      rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') && duration(self)
                        <= duration('168h')
                  until:
                    description: Until is the condition.
                    maxLength: 2048
                    minLength: 1
                    type: string
                type: object
                x-kubernetes-validations:
                - message: a query needs an until, such as value < 0.3
                  rule: '!has(self.query) || has(self.until)'
              when:
                description: When must be true as a run starts, or the run is skipped.
                maxLength: 2048
                minLength: 1
                type: string
            required:
            - steps
            type: object
          status:
            description: RunbookStatus says whether a Runbook can run, and what has
              called for it. Its history is in the WorkloadHealth runbook-NAME.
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
              firings:
                description: Firings are the times that the trigger has called for
                  a run, until an hour after each has ended.
                items:
                  description: Firing is an Occasion as its Runbook follows it.
                  properties:
                    endedAt:
                      description: EndedAt is when it stopped firing.
                      format: date-time
                      type: string
                    heardAt:
                      description: HeardAt is when Alertmanager last told of it, to
                        within an hour.
                      format: date-time
                      type: string
                    id:
                      description: ID tells it from the Runbook's others.
                      maxLength: 10
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: 'Labels are what expressions know as trigger: an
                        alert''s labels, the facts of a finding, or a person''s values.'
                      maxProperties: 256
                      type: object
                    run:
                      description: Run names the run that was made of it.
                      maxLength: 63
                      type: string
                    since:
                      description: Since is when it began.
                      format: date-time
                      type: string
                    type:
                      default: Manual
                      description: Type says what made the call.
                      enum:
                      - Alert
                      - Finding
                      - Schedule
                      - PromQL
                      - Manual
                      type: string
                    unacknowledged:
                      description: Unacknowledged is true while Alertmanager has told
                        of it only in posts that Suture had to refuse, and so may
                        never tell of its end.
                      type: boolean
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              nextAt:
                description: NextAt is when the schedule is next due.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  speak of.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have 52 characters at most
          rule: size(self.metadata.name) <= 52
    served: true
    storage: true
    subresources:
      status: {}
