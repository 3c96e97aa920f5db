---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: sleeprecords.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: SleepRecord
    listKind: SleepRecordList
    plural: sleeprecords
    singular: sleeprecord
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.asleep
      name: Asleep
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          SleepRecord is what Suture remembers of sleep in one namespace. The saved values are on their objects.
          It outlasts the SleepInfos until all is awake, so that they need no finalizer.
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
            description: SleepRecordSpec is written by Suture alone.
            properties:
              asleep:
                description: Asleep is true while anything in the namespace is asleep,
                  or due to be.
                type: boolean
              format:
                description: Format is the version of what follows. Under one that
                  it does not know, Suture puts nothing to sleep.
                format: int32
                type: integer
              kinds:
                description: Kinds are those that patches may have put to sleep. Each
                  is listed before its first patch.
                items:
                  description: PatchedKind is a kind in which to look for sleeping
                    objects.
                  properties:
                    group:
                      description: Group is empty for Kubernetes' core kinds.
                      maxLength: 253
                      type: string
                    idleSince:
                      description: IdleSince is when it was first found with nothing
                        asleep. It is dropped after a second look.
                      format: date-time
                      type: string
                    kind:
                      description: Kind is spelt as in a manifest.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - kind
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              notes:
                description: Notes tell of what could not be woken, and has no SleepInfo
                  to say so.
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
              schedules:
                description: Schedules has one entry for each SleepInfo.
                items:
                  description: ScheduleMemory is what is remembered of one SleepInfo.
                  properties:
                    after:
                      description: After is the time up to which the firings of a
                        schedule that never wakes do not count.
                      format: date-time
                      type: string
                    done:
                      description: Done is true once a schedule that never wakes has
                        carried out its latest firing, or passed it over.
                      type: boolean
                    lent:
                      description: Lent has the hash of each object that such a schedule
                        has given up to an override, and is to put back to sleep.
                      type: string
                    name:
                      description: Name is the SleepInfo's.
                      type: string
                    rested:
                      description: Rested has a short hash of each object that has
                        been at rest in this spell. One that is then woken by others
                        stays up.
                      type: string
                    since:
                      description: Since is when Suture took it in hand.
                      format: date-time
                      type: string
                    spell:
                      description: Spell is when the present spell of sleep began.
                      format: date-time
                      type: string
                    takenOver:
                      description: TakenOver is the scheduled-at of the last of kube-green's
                        Secrets whose values were moved to their objects.
                      format: date-time
                      type: string
                    timetable:
                      description: Timetable is a hash of its UID, days, times and
                        zone.
                      type: string
                  required:
                  - name
                  - since
                  - timetable
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              spares:
                additionalProperties:
                  description: Spare is a copy of what a Deployment, a StatefulSet
                    or a CronJob wakes to.
                  properties:
                    at:
                      description: At is its annotation's.
                      format: date-time
                      type: string
                    replicas:
                      description: Replicas is 1 for a CronJob. It is left out where
                        a patch put the object to sleep, as those values are not copied.
                      format: int32
                      type: integer
                  required:
                  - at
                  type: object
                description: Spares are by a short hash of each object's name, for
                  when its annotation is wiped or replaced by an older one.
                type: object
            required:
            - format
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: must be named sleep
          rule: self.metadata.name == 'sleep'
    served: true
    storage: true
    subresources: {}
