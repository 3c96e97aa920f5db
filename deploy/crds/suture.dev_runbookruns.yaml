---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: runbookruns.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: RunbookRun
    listKind: RunbookRunList
    plural: runbookruns
    singular: runbookrun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.runbook
      name: Runbook
      type: string
    - jsonPath: .spec.trigger.type
      name: Trigger
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: RunbookRun is one run of a Runbook. Its status has each step
          before that is taken, so that any replica can go on from there.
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
            description: RunbookRunSpec says what is run and why, and has people's
              word on it.
            properties:
              approvals:
                description: Approvals each let one step pass, in every round.
                items:
                  description: StepApproval is a person's leave to go past one step.
                  properties:
                    by:
                      description: By is who says that they gave it. The API server's
                        audit log has the proof.
                      maxLength: 1024
                      type: string
                    step:
                      description: Step is the name of an approval step.
                      maxLength: 63
                      type: string
                  required:
                  - step
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - step
                x-kubernetes-list-type: map
              cancelled:
                description: Cancelled stops the run, which then undoes its steps.
                properties:
                  by:
                    description: By is who says that they gave it. The API server's
                      audit log has the proof.
                    maxLength: 1024
                    type: string
                type: object
              observe:
                description: Observe makes this run one in Observe mode, whatever
                  the Runbook's is. It is read as the run starts.
                type: boolean
              runbook:
                description: Runbook is in the run's own namespace.
                maxLength: 52
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
              trigger:
                default: {}
                description: Trigger is what called for it.
                properties:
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
                type: object
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
            required:
            - runbook
            type: object
            x-kubernetes-validations:
            - message: a cancellation cannot be taken back
              rule: '!has(oldSelf.cancelled) || has(self.cancelled)'
          status:
            description: RunStatus is all that Suture remembers of a run.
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
              endedAt:
                description: EndedAt is when it ended.
                format: date-time
                type: string
              format:
                description: Format is the version of this status.
                format: int32
                type: integer
              gates:
                description: Gates are the verdicts on what it last asked to do.
                items:
                  description: GateVerdict is one gate's word on a repair.
                  properties:
                    gate:
                      description: Gate is the gate's name.
                      maxLength: 64
                      type: string
                    message:
                      description: Message says the same for people.
                      maxLength: 1024
                      type: string
                    reason:
                      description: Reason is why the gate holds the repair. A gate
                        that lets it pass gives none.
                      maxLength: 64
                      type: string
                    until:
                      description: Until is when the gate will open, if time alone
                        can open it.
                      format: date-time
                      type: string
                  required:
                  - gate
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              journalled:
                description: Journalled is true once the Runbook's journal has the
                  run's end.
                type: boolean
              message:
                description: Message says the same for people.
                maxLength: 1024
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  speak of.
                format: int64
                type: integer
              phase:
                description: Phase is where the run stands.
                enum:
                - Pending
                - Running
                - AwaitingApproval
                - Undoing
                - Succeeded
                - Failed
                - Cancelled
                - Skipped
                - Observed
                type: string
              procedure:
                description: Procedure is the Runbook's as the run started. It is
                  dropped once the run has ended.
                properties:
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
                        undo:
                          description: Undo takes the step back if the run fails or
                            is cancelled. Without it, scale, patch and rollBack put
                            back what they found.
                          properties:
                            evict:
                              description: Evict replaces a pod, or each pod of a
                                workload, within its disruption budget.
                              properties:
                                atOnce:
                                  description: AtOnce is how many replacements may
                                    be unready at one time, if the budgets allow.
                                    The default is 1.
                                  format: int32
                                  maximum: 64
                                  minimum: 1
                                  type: integer
                              type: object
                            job:
                              description: Job runs a Job, and waits for it to complete.
                              properties:
                                env:
                                  description: Env is added to the environment of
                                    each of its containers.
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
                                description: Field is one field of an object, and
                                  what is to become of it. It has one of value, valueFrom
                                  and remove.
                                properties:
                                  path:
                                    description: Path is a JSON Pointer, in which
                                      name=app stands for the item of a list that
                                      has that name.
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
                                earlier revision that still serves or, if none does,
                                to the one before.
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
                              description: Target is its object, if that is not the
                                Runbook's or, for an undo, the step's.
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
                              - message: cannot be a Secret, as a run records what
                                  it changes; use a job
                                rule: self.kind != 'Secret'
                            timeout:
                              description: Timeout is how long it may take. The default
                                is 10m, and 1h for an approval.
                              maxLength: 16
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 168h at most, such
                                  as 90s, 10m or 1h30m
                                rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') &&
                                  duration(self) <= duration('168h')
                          type: object
                          x-kubernetes-validations:
                          - message: an undo must have exactly one of evict, scale,
                              patch, rollBack and job
                            rule: '[has(self.evict), has(self.scale), has(self.patch),
                              has(self.rollBack), has(self.job)].exists_one(set, set)'
                        wait:
                          description: Wait waits for a condition.
                          properties:
                            for:
                              description: For is how long it must hold without a
                                break. In a wait with no until, it is a plain delay.
                              maxLength: 16
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 168h at most, such
                                  as 90s, 10m or 1h30m
                                rule: self.matches('^([0-9]{1,5}[smh]){1,3}$') &&
                                  duration(self) <= duration('168h')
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
                          description: When must be true as the step begins, or the
                            step is skipped.
                          maxLength: 2048
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: a step must have exactly one of evict, scale, patch,
                          rollBack, job, wait and approval
                        rule: '[has(self.evict), has(self.scale), has(self.patch),
                          has(self.rollBack), has(self.job), has(self.wait), has(self.approval)].exists_one(set,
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
                  verify:
                    description: Verify tells that the trouble is gone. Left out,
                      it waits for the trigger to stop firing.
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
                      rounds:
                        description: Rounds is how many times the steps may be taken
                          before the run has failed. The default is 1.
                        format: int32
                        maximum: 5
                        minimum: 1
                        type: integer
                      target:
                        description: Target is the object that the condition speaks
                          of, if that is not the Runbook's.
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
                        description: Timeout is how long the trouble has to go. The
                          default is 10m, beyond the time that the condition must
                          hold for.
                        maxLength: 16
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration of 168h at most, such as 90s,
                            10m or 1h30m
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
                    description: When must be true as a run starts, or the run is
                      skipped.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - steps
                type: object
              reason:
                description: Reason names, in one word, what the run does or waits
                  for, or how it ended.
                maxLength: 64
                type: string
              setback:
                description: Setback is why the run turned to undoing its steps.
                properties:
                  message:
                    description: Message says the same for people.
                    maxLength: 1024
                    type: string
                  reason:
                    description: Reason names it in one word.
                    maxLength: 64
                    type: string
                required:
                - message
                - reason
                type: object
              startedAt:
                description: StartedAt is when it took its first step.
                format: date-time
                type: string
              steps:
                description: Steps are those that have begun, in order, undos included.
                items:
                  description: StepStatus is one step of a run, or the undo of one.
                  properties:
                    call:
                      description: Call is its latest to the API server.
                      properties:
                        message:
                          description: Message says the same for people.
                          maxLength: 1024
                          type: string
                        outcome:
                          description: Outcome is what came of it.
                          enum:
                          - Intended
                          - Made
                          - NotMade
                          type: string
                        reason:
                          description: Reason is why it was not made.
                          maxLength: 64
                          type: string
                        until:
                          description: Until is the end of the window while the call
                            is intended, and then the time of its outcome.
                          format: date-time
                          type: string
                        window:
                          description: Window names the window.
                          maxLength: 64
                          type: string
                      required:
                      - outcome
                      - until
                      type: object
                    changed:
                      description: Changed is true once it has changed anything.
                      type: boolean
                    changes:
                      description: Changes are the fields that it sets.
                      items:
                        description: Change is one field's two values, each as JSON.
                          A value that is left out means that the field is not there.
                        properties:
                          from:
                            description: From is the value that was found.
                            type: string
                          path:
                            description: Path is the field's.
                            maxLength: 512
                            type: string
                          to:
                            description: To is the value that is set.
                            type: string
                        required:
                        - path
                        type: object
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    deadline:
                      description: Deadline is when it times out. It has none while
                        Suture is paused, and then starts afresh.
                      format: date-time
                      type: string
                    endedAt:
                      description: EndedAt is when it ended.
                      format: date-time
                      type: string
                    eviction:
                      description: Eviction is how far it has come with a workload's
                        pods. It is dropped when the step ends.
                      properties:
                        leaving:
                          description: Leaving is the one that the latest call was
                            for.
                          maxLength: 64
                          type: string
                        pods:
                          description: Pods are those that are to go.
                          items:
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        replicas:
                          description: Replicas is how many the workload wanted then.
                          format: int32
                          type: integer
                        spared:
                          description: Spared are the others that the workload had
                            then, which are no replacements.
                          items:
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                        workload:
                          description: Workload is their owner.
                          properties:
                            kind:
                              description: 'Kind is bare for Kubernetes'' own kinds,
                                and has its group otherwise: Deployment, Rollout.argoproj.io.'
                              maxLength: 317
                              minLength: 1
                              type: string
                            name:
                              description: Name is the object's name.
                              maxLength: 317
                              minLength: 1
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                      required:
                      - workload
                      type: object
                    kind:
                      description: Kind is Evict, Scale, Patch, RollBack, Job, Wait,
                        Approval or Verify.
                      maxLength: 32
                      type: string
                    left:
                      description: Left are the paths that an undo leaves as they
                        are, as someone else has changed them.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    message:
                      description: Message says what it does, or what came of it.
                      maxLength: 1024
                      type: string
                    metSince:
                      description: MetSince is since when its condition has held.
                      format: date-time
                      type: string
                    name:
                      description: Name is the step's.
                      maxLength: 63
                      type: string
                    revisions:
                      description: Revisions are those between which it moves a Deployment.
                      properties:
                        from:
                          description: From is the one that was found.
                          maxLength: 253
                          type: string
                        to:
                          description: To is the one that is returned to.
                          maxLength: 253
                          type: string
                      required:
                      - from
                      - to
                      type: object
                    startedAt:
                      description: StartedAt is when it began.
                      format: date-time
                      type: string
                    state:
                      description: State is where it stands.
                      enum:
                      - Starting
                      - Running
                      - Done
                      - Skipped
                      - Observed
                      - Failed
                      type: string
                    target:
                      description: Target is its object.
                      properties:
                        apiVersion:
                          description: APIVersion is the object's.
                          maxLength: 317
                          type: string
                        kind:
                          description: 'Kind is bare for Kubernetes'' own kinds, and
                            has its group otherwise: Deployment, Rollout.argoproj.io.'
                          maxLength: 317
                          minLength: 1
                          type: string
                        name:
                          description: Name is the object's name.
                          maxLength: 317
                          minLength: 1
                          type: string
                        uid:
                          description: UID is that of the object that the step changes.
                          maxLength: 64
                          type: string
                      required:
                      - apiVersion
                      - kind
                      - name
                      type: object
                    tries:
                      description: Tries counts its calls since the last that was
                        made.
                      format: int32
                      type: integer
                    undoes:
                      description: Undoes is the index, in this list, of the step
                        that it takes back.
                      format: int32
                      minimum: 0
                      type: integer
                  required:
                  - kind
                  - name
                  - startedAt
                  - state
                  type: object
                maxItems: 170
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
