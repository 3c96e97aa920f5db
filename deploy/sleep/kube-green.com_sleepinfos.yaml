---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: sleepinfos.kube-green.com
spec:
  group: kube-green.com
  names:
    kind: SleepInfo
    listKind: SleepInfoList
    plural: sleepinfos
    singular: sleepinfo
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.selected
      name: Selected
      type: integer
    - jsonPath: .status.asleep
      name: Asleep
      type: integer
    - jsonPath: .status.nextAt
      name: Next
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: SleepInfo puts the workloads of its namespace to sleep on a schedule.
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
            description: SleepInfoSpec says when, and what.
            properties:
              excludeRef:
                description: ExcludeRef keeps awake the objects that it names, and
                  those with any one of its labels. It wins over includeRef.
                items:
                  description: Filter picks one object by its name, or objects of
                    every kind by their own labels.
                  properties:
                    apiVersion:
                      description: APIVersion is that of the named object. Only its
                        group counts.
                      maxLength: 317
                      type: string
                    kind:
                      description: Kind is that of the named object. It does not narrow
                        matchLabels.
                      maxLength: 63
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: MatchLabels are those of the object itself, and
                        not of its pods.
                      maxProperties: 64
                      type: object
                    name:
                      description: Name is the object's.
                      maxLength: 253
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .apiVersion
                    message: a name needs its apiVersion, such as apps/v1
                    reason: FieldValueRequired
                    rule: self.?name.orValue("").size() == 0 || self.?apiVersion.orValue("").size()
                      > 0
                  - fieldPath: .kind
                    message: a name needs its kind, such as Deployment
                    reason: FieldValueRequired
                    rule: self.?name.orValue("").size() == 0 || self.?kind.orValue("").size()
                      > 0
                  - message: must have apiVersion, kind and name, or matchLabels
                    rule: self.?name.orValue("").size() > 0 || has(self.matchLabels)
                      && self.matchLabels.size() > 0
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              includeRef:
                description: IncludeRef narrows what sleeps. An object must have every
                  label that is listed and, if any name of its kind is, one of those.
                items:
                  description: Filter picks one object by its name, or objects of
                    every kind by their own labels.
                  properties:
                    apiVersion:
                      description: APIVersion is that of the named object. Only its
                        group counts.
                      maxLength: 317
                      type: string
                    kind:
                      description: Kind is that of the named object. It does not narrow
                        matchLabels.
                      maxLength: 63
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: MatchLabels are those of the object itself, and
                        not of its pods.
                      maxProperties: 64
                      type: object
                    name:
                      description: Name is the object's.
                      maxLength: 253
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - fieldPath: .apiVersion
                    message: a name needs its apiVersion, such as apps/v1
                    reason: FieldValueRequired
                    rule: self.?name.orValue("").size() == 0 || self.?apiVersion.orValue("").size()
                      > 0
                  - fieldPath: .kind
                    message: a name needs its kind, such as Deployment
                    reason: FieldValueRequired
                    rule: self.?name.orValue("").size() == 0 || self.?kind.orValue("").size()
                      > 0
                  - message: must have apiVersion, kind and name, or matchLabels
                    rule: self.?name.orValue("").size() > 0 || has(self.matchLabels)
                      && self.matchLabels.size() > 0
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              patches:
                description: |-
                  Patches say how objects of any kind sleep. The last for a kind wins, over the built-in way too.
                  They are made as the namespace's account suture-runbook.
                items:
                  description: Patch is how the objects of one kind sleep.
                  properties:
                    patch:
                      description: Patch is an RFC 6902 patch, as YAML or JSON. Its
                        add makes missing parents, and its remove allows a missing
                        path.
                      maxLength: 16384
                      minLength: 1
                      type: string
                    target:
                      description: Target is the kind. One that the cluster lacks
                        is ignored.
                      properties:
                        group:
                          description: Group is empty for Kubernetes' core kinds.
                          maxLength: 253
                          type: string
                        kind:
                          description: Kind is spelt as in a manifest.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - kind
                      type: object
                  required:
                  - patch
                  - target
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              sleepAt:
                description: 'SleepAt is a cron hour field, a colon, and a cron minute
                  field: 19:00, 12,18:00 or *:*/5.'
                maxLength: 256
                minLength: 1
                type: string
                x-kubernetes-validations:
                - message: must be hours, a colon and minutes, such as 19:00, with
                    no seconds
                  rule: self.size() == 0 || self.matches('^[^:]+:[^:]+$')
                - message: its hours must be from 0 to 23, or a cron field such as
                    12,18 or */2
                  rule: '!self.matches(''^[^:]+:[^:]+$'') || self.matches(r''^[ ,]*(([*?]|0*(1?\d|2[0-3])(-0*(1?\d|2[0-3]))?)(/0*[1-9]\d{0,8})?
                    *(,[ ,]*|[ ,]*:.*$))+$'')'
                - message: its minutes must be from 0 to 59, or a cron field such
                    as 0,30 or */5
                  rule: '!self.matches(''^[^:]+:[^:]+$'') || self.matches(r'':[ ,]*(([*?]|0*[1-5]?\d(-0*[1-5]?\d)?)(/0*[1-9]\d{0,8})?
                    *(,[ ,]*|$))+$'')'
                - message: a range must not run backwards; for 22-2, write 22-23,0-2
                  rule: self.findAll(r'\d{1,9}-\d{1,9}').all(span, int(span.substring(0,
                    span.indexOf('-'))) <= int(span.substring(span.indexOf('-') +
                    1)))
              suspendCronJobs:
                description: SuspendCronJobs suspends CronJobs.
                type: boolean
              suspendDeployments:
                description: SuspendDeployments scales Deployments to zero. Left out,
                  it is true.
                type: boolean
              suspendStatefulSets:
                description: SuspendStatefulSets scales StatefulSets to zero. Left
                  out, it is true.
                type: boolean
              timeZone:
                description: TimeZone is an IANA name, such as Europe/Rome. Left out,
                  it is UTC.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be an IANA time zone, such as Europe/Rome
                  rule: self == '' || self != 'Local' && !self.contains(':') && timestamp('2020-01-01T00:00:00Z').getHours(self)
                    >= 0
              wakeUpAt:
                description: WakeUpAt is written as sleepAt is. Left out, it never
                  wakes what it has put to sleep.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: must be hours, a colon and minutes, such as 19:00, with
                    no seconds
                  rule: self.size() == 0 || self.matches('^[^:]+:[^:]+$')
                - message: its hours must be from 0 to 23, or a cron field such as
                    12,18 or */2
                  rule: '!self.matches(''^[^:]+:[^:]+$'') || self.matches(r''^[ ,]*(([*?]|0*(1?\d|2[0-3])(-0*(1?\d|2[0-3]))?)(/0*[1-9]\d{0,8})?
                    *(,[ ,]*|[ ,]*:.*$))+$'')'
                - message: its minutes must be from 0 to 59, or a cron field such
                    as 0,30 or */5
                  rule: '!self.matches(''^[^:]+:[^:]+$'') || self.matches(r'':[ ,]*(([*?]|0*[1-5]?\d(-0*[1-5]?\d)?)(/0*[1-9]\d{0,8})?
                    *(,[ ,]*|$))+$'')'
                - message: a range must not run backwards; for 22-2, write 22-23,0-2
                  rule: self.findAll(r'\d{1,9}-\d{1,9}').all(span, int(span.substring(0,
                    span.indexOf('-'))) <= int(span.substring(span.indexOf('-') +
                    1)))
              wakeUpWeekdays:
                anyOf:
                - type: integer
                - type: string
                description: WakeUpWeekdays are the days on which it wakes, where
                  those differ. kube-green has no such field.
                maxLength: 128
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be days as in cron, such as 1-5, Mon-Fri or *
                  rule: type(self) == int || self.matches(r'^[ ,]*(([*?]|\w+( *- *\w+)?)(
                    */ *0*[1-9]\d*)? *(,[ ,]*|$))+$')
                - message: each day must be from 0 to 7, or from Sun to Sat; Sunday
                    is 0 or 7
                  rule: 'type(self) == int ? self >= 0 && self <= 7 : self.matches(r''(?i)^(\W|/
                    *\d+|\b(0*[0-7]|sun|mon|tue|wed|thu|fri|sat)\b)*$'')'
              weekdays:
                anyOf:
                - type: integer
                - type: string
                description: 'Weekdays are the local days on which it goes to sleep
                  and wakes, as in cron: 1-5, Mon-Fri, 1,3 or *. Sunday is 0 or 7.'
                maxLength: 128
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - message: must be days as in cron, such as 1-5, Mon-Fri or *
                  rule: type(self) == int || self.matches(r'^[ ,]*(([*?]|\w+( *- *\w+)?)(
                    */ *0*[1-9]\d*)? *(,[ ,]*|$))+$')
                - message: each day must be from 0 to 7, or from Sun to Sat; Sunday
                    is 0 or 7
                  rule: 'type(self) == int ? self >= 0 && self <= 7 : self.matches(r''(?i)^(\W|/
                    *\d+|\b(0*[0-7]|sun|mon|tue|wed|thu|fri|sat)\b)*$'')'
            required:
            - sleepAt
            - weekdays
            type: object
            x-kubernetes-validations:
            - fieldPath: .wakeUpWeekdays
              message: needs a wakeUpAt
              rule: '!has(self.wakeUpWeekdays) || self.?wakeUpAt.orValue("").size()
                > 0'
          status:
            description: SleepInfoStatus is for people. Suture keeps nothing here
              that it needs, as kube-green's own CRD has only the first two fields.
            properties:
              asleep:
                description: Asleep counts those that have a saved value to wake to.
                format: int32
                type: integer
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastScheduleTime:
                description: LastScheduleTime is when the latest operation began.
                format: date-time
                type: string
              nextAt:
                description: NextAt is when it next goes to sleep or wakes.
                format: date-time
                type: string
              notes:
                description: Notes tell of what is not as the schedule would have
                  it, the gravest first. The first 20 are kept.
                items:
                  description: Note is one thing that a person may want to know.
                  properties:
                    message:
                      description: Message is a sentence for people.
                      type: string
                    object:
                      description: Object is what it is about, as in deployment/web.
                        It is left out for the SleepInfo itself.
                      type: string
                    reason:
                      description: Reason is one word.
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is that of the spec which the rest
                  speaks of.
                format: int64
                type: integer
              operation:
                description: Operation is SLEEP or WAKE_UP.
                type: string
              role:
                description: Role is a manifest that grants what is missing, for kubectl
                  apply.
                type: string
              selected:
                description: Selected counts the objects that it covers.
                format: int32
                type: integer
              state:
                description: State is the one that is due, Awake or Asleep, with any
                  override.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
