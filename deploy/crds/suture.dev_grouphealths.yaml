---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: grouphealths.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: GroupHealth
    listKind: GroupHealthList
    plural: grouphealths
    shortNames:
    - gh
    singular: grouphealth
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.summary
      name: Summary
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
        description: |-
          GroupHealth is Suture's record of a rack, or of a shared outage: workloads that fail together for no known cause.
          Each of their nodes or workloads that is in trouble has a record of its own too.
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
            description: GroupHealthSpec says whose record this is.
            properties:
              group:
                description: Group is a Rack, named by its label, or a SharedOutage,
                  named after the time at which it began, in UTC.
                properties:
                  kind:
                    description: 'Kind is bare for Kubernetes'' own kinds, and has
                      its group otherwise: Deployment, Rollout.argoproj.io.'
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
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
            required:
            - group
            type: object
          status:
            description: HealthStatus is Suture's latest decision about a subject.
            properties:
              action:
                description: 'Action is the repair that Suture makes once the gates
                  allow: RESTART_POD, CORDON_NODE, CORDON_RACK, HAND_OFF, RUN_RUNBOOK,
                  or NONE.'
                maxLength: 32
                type: string
              affected:
                description: Affected are the workloads of a shared outage or a blamed
                  node, or the nodes of a rack; the first 100 of them.
                items:
                  description: Culprit is the object at fault.
                  properties:
                    kind:
                      description: 'Kind is bare for Kubernetes'' own kinds, and has
                        its group otherwise: Deployment, Rollout.argoproj.io.'
                      maxLength: 317
                      minLength: 1
                      type: string
                    name:
                      description: Name is the object's name.
                      maxLength: 317
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, if it has
                        one.
                      maxLength: 63
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              blame:
                description: Blame is present while a node is blamed.
                properties:
                  goodSince:
                    description: GoodSince is when its live signals last turned good.
                      It is absent while they are bad.
                    format: date-time
                    type: string
                  grounds:
                    description: Grounds are all that it has been blamed on in this
                      incident, such as Pods, Unreachable or Condition/KernelDeadlock.
                    items:
                      maxLength: 330
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  peakBlastRadius:
                    description: PeakBlastRadius is the highest share of its pods,
                      from 0 to 1, that have been sick together in this incident.
                    type: number
                type: object
              cause:
                description: 'Cause is whose fault the failure is: Admission, Unschedulable,
                  Config, Dependency, Release, Node, Rack, Pod, Unknown, Routing or
                  ControlPlane.'
                maxLength: 32
                type: string
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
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
              culprit:
                description: Culprit is the object at fault.
                properties:
                  kind:
                    description: 'Kind is bare for Kubernetes'' own kinds, and has
                      its group otherwise: Deployment, Rollout.argoproj.io.'
                    maxLength: 317
                    minLength: 1
                    type: string
                  name:
                    description: Name is the object's name.
                    maxLength: 317
                    minLength: 1
                    type: string
                  namespace:
                    description: Namespace is the object's namespace, if it has one.
                    maxLength: 63
                    type: string
                required:
                - kind
                - name
                type: object
              dependencies:
                description: Dependencies are what the workload needs, or may need.
                items:
                  description: Dependency is a Service, or an Address outside the
                    cluster, that a workload needs or may need.
                  properties:
                    fellAt:
                      description: FellAt is the fall that timing points to.
                      format: date-time
                      type: string
                    kind:
                      description: 'Kind is bare for Kubernetes'' own kinds, and has
                        its group otherwise: Deployment, Rollout.argoproj.io.'
                      maxLength: 317
                      minLength: 1
                      type: string
                    name:
                      description: Name is the object's name.
                      maxLength: 317
                      minLength: 1
                      type: string
                    namespace:
                      description: Namespace is the object's namespace, if it has
                        one.
                      maxLength: 63
                      type: string
                    optional:
                      description: Optional is true of an inferred one whose outage
                        the workload has lived through.
                      type: boolean
                    returnedAt:
                      description: ReturnedAt is set on a workload's culprit once
                        that is back.
                      format: date-time
                      type: string
                    source:
                      description: Source is declared, inferred or timing.
                      maxLength: 32
                      type: string
                    via:
                      description: Via says where it is named.
                      maxLength: 1024
                      type: string
                  required:
                  - kind
                  - name
                  - source
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              evidence:
                description: Evidence is what Kubernetes says of the failing pods.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              gates:
                description: Gates are the verdicts on the first proposed repair,
                  in the order in which the gates run.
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
              message:
                description: Message says the same for people, with what happens next
                  or what they can do.
                maxLength: 1024
                type: string
              mode:
                description: Mode is the mode that applies.
                enum:
                - Observe
                - Approve
                - Enforce
                type: string
              nextAt:
                description: NextAt is when the present wait ends, if time alone can
                  end it.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  speaks of.
                format: int64
                type: integer
              phase:
                description: Phase is where the subject stands.
                enum:
                - Healthy
                - Suspect
                - Deferred
                - Healing
                - Degraded-Stabilized
                type: string
              policy:
                description: Policy is the policy that applies, if any does.
                properties:
                  kind:
                    description: 'Kind is bare for Kubernetes'' own kinds, and has
                      its group otherwise: Deployment, Rollout.argoproj.io.'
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
              reason:
                description: Reason names, in one word, why Suture acts or holds back.
                maxLength: 64
                type: string
              revision:
                description: Revision is the workload's latest revision.
                maxLength: 317
                type: string
              revisionSteady:
                description: RevisionSteady says whether that revision has ever been
                  steady. It outlasts Suture's own restarts.
                type: boolean
              scaleUpHeldUntil:
                description: ScaleUpHeldUntil is the latest end of the last hold on
                  its autoscaler. It outlasts Suture's own restarts.
                format: date-time
                type: string
              since:
                description: Since is when the present trouble began.
                format: date-time
                type: string
              summary:
                description: Summary says in a sentence why that is the cause.
                maxLength: 1024
                type: string
              updatedAt:
                description: UpdatedAt is when this status was written.
                format: date-time
                type: string
              vector:
                description: Vector is the fault vector of the node, or of the workload's
                  first sick pod, as this status was written.
                properties:
                  dimensions:
                    description: Dimensions are cpuThrottling, memoryStall, inodeExhaustion,
                      transmitDrops, tcpRetransmits, etcdP99 and blastRadius.
                    items:
                      description: Signal is one dimension of a fault vector, or one
                        of its scores.
                      properties:
                        at:
                          description: At is when it was measured.
                          format: date-time
                          type: string
                        name:
                          description: Name says which.
                          maxLength: 64
                          type: string
                        source:
                          description: Source is where it was measured or, for a score,
                            what weighs most in it.
                          maxLength: 64
                          type: string
                        unknown:
                          description: Unknown says why there is no value.
                          maxLength: 1024
                          type: string
                        value:
                          description: Value is in seconds for etcdP99, and from 0
                            to 1 for the rest. It is absent where it is unknown.
                          type: number
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  node:
                    description: Node is the node that it speaks of.
                    maxLength: 253
                    type: string
                  pod:
                    description: Pod is the pod whose throttling it gives. With none,
                      that is the highest on the node.
                    maxLength: 253
                    type: string
                  scores:
                    description: Scores are resourcePressure, partitionLikelihood
                      and historicalFailure.
                    items:
                      description: Signal is one dimension of a fault vector, or one
                        of its scores.
                      properties:
                        at:
                          description: At is when it was measured.
                          format: date-time
                          type: string
                        name:
                          description: Name says which.
                          maxLength: 64
                          type: string
                        source:
                          description: Source is where it was measured or, for a score,
                            what weighs most in it.
                          maxLength: 64
                          type: string
                        unknown:
                          description: Unknown says why there is no value.
                          maxLength: 1024
                          type: string
                        value:
                          description: Value is in seconds for etcdP99, and from 0
                            to 1 for the rest. It is absent where it is unknown.
                          type: number
                      required:
                      - name
                      type: object
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              warnings:
                description: Warnings are about declared dependencies that Suture
                  cannot use. They stop no healing.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 10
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
