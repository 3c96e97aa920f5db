---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: destinations.suture.dev
spec:
  group: suture.dev
  names:
    categories:
    - suture
    kind: Destination
    listKind: DestinationList
    plural: destinations
    singular: destination
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.open
      name: Open
      type: integer
    - jsonPath: .status.undelivered
      name: Undelivered
      type: integer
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
          Destination is where Suture sends a message when it takes a person to go on.
          It hears of its own namespace or, if that is suture-system, of the whole cluster.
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
            description: DestinationSpec names one service, and what it is to hear
              of.
            properties:
              alertmanager:
                description: Alertmanager gets an alert for each message.
                properties:
                  tokenFrom:
                    description: TokenFrom holds a bearer token.
                    properties:
                      key:
                        description: Key is that of the value.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  urls:
                    description: URLs has each replica's, without /api/v2/alerts.
                      Do not name a load balancer.
                    items:
                      description: URL is one that anyone may read.
                      maxLength: 2048
                      type: string
                      x-kubernetes-validations:
                      - message: must begin with http:// or https:// and a host, and
                          have no password
                        rule: self.matches('^https?://[^/?#@ ]+([/?][^ ]*)?$')
                    maxItems: 8
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: set
                required:
                - urls
                type: object
              labels:
                additionalProperties:
                  description: MessageLabel is the value of a label of a message.
                  maxLength: 256
                  minLength: 1
                  type: string
                description: Labels go with each message, as to name the cluster or
                  to route an alert.
                maxProperties: 16
                type: object
                x-kubernetes-validations:
                - message: each name must be a letter, and then up to 62 letters,
                    digits and underscores
                  rule: self.all(name, name.matches('^[a-zA-Z][a-zA-Z0-9_]{0,62}$'))
              pagerDuty:
                description: PagerDuty gets an event of its Events API v2.
                properties:
                  routingKeyFrom:
                    description: RoutingKeyFrom holds the integration's key.
                    properties:
                      key:
                        description: Key is that of the value.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  url:
                    description: URL is https://events.pagerduty.com/v2/enqueue, unless
                      you give another region's.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must begin with http:// or https:// and a host, and
                        have no password
                      rule: self.matches('^https?://[^/?#@ ]+([/?][^ ]*)?$')
                required:
                - routingKeyFrom
                type: object
              reasons:
                description: Reasons are those to hear of, such as Latched or AwaitingApproval.
                  None means all that need a person.
                items:
                  maxLength: 64
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: set
              slack:
                description: Slack gets a post through an incoming webhook.
                properties:
                  urlFrom:
                    description: URLFrom holds the webhook's URL.
                    properties:
                      key:
                        description: Key is that of the value.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                required:
                - urlFrom
                type: object
              webhook:
                description: Webhook gets Suture's own JSON.
                properties:
                  tokenFrom:
                    description: TokenFrom holds a bearer token.
                    properties:
                      key:
                        description: Key is that of the value.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  url:
                    description: URL is where to post.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must begin with http:// or https:// and a host, and
                        have no password
                      rule: self.matches('^https?://[^/?#@ ]+([/?][^ ]*)?$')
                  urlFrom:
                    description: URLFrom holds it instead, if it is a secret.
                    properties:
                      key:
                        description: Key is that of the value.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name is the Secret's.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: must have exactly one of url and urlFrom
                  rule: has(self.url) != has(self.urlFrom)
            type: object
            x-kubernetes-validations:
            - message: must have exactly one of alertmanager, pagerDuty, slack and
                webhook
              rule: '[has(self.alertmanager), has(self.pagerDuty), has(self.slack),
                has(self.webhook)].exists_one(x, x)'
          status:
            description: DestinationStatus says whether messages get through, and
              is all that Suture remembers of them.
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
              messages:
                description: Messages are oldest first. Each is kept until its end
                  has been told.
                items:
                  description: Message is one call for a person.
                  properties:
                    details:
                      description: Details are kept until they are delivered.
                      properties:
                        advice:
                          description: Advice says why Suture cannot go on, and what
                            to do.
                          maxLength: 1024
                          type: string
                        cause:
                          description: Cause is whose fault the failure is.
                          maxLength: 32
                          type: string
                        culprit:
                          description: Culprit is the object at fault.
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
                            namespace:
                              description: Namespace is the object's namespace, if
                                it has one.
                              maxLength: 63
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                        summary:
                          description: Summary says why that is the cause.
                          maxLength: 1024
                          type: string
                        tried:
                          description: Tried are the incident's latest attempts, from
                            the journal.
                          items:
                            maxLength: 256
                            type: string
                          maxItems: 5
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    endedAt:
                      description: EndedAt is when Suture found that the person was
                        needed no more.
                      format: date-time
                      type: string
                    id:
                      description: ID is the incident's trace ID. A request for approval
                        has a suffix.
                      maxLength: 64
                      type: string
                    reason:
                      description: Reason is the one that first called for them.
                      maxLength: 64
                      type: string
                    refusedUnder:
                      description: RefusedUnder has the generation of the spec and
                        the versions of the Secrets. It is sent again once they change.
                      maxLength: 256
                      type: string
                    sentAt:
                      description: SentAt is when the destination last took news of
                        it.
                      format: date-time
                      type: string
                    shared:
                      description: Shared names the trouble that this message tells
                        of for other subjects too.
                      maxLength: 400
                      type: string
                    startedAt:
                      description: StartedAt is when the incident began.
                      format: date-time
                      type: string
                    state:
                      description: 'State is that of the latest news: of the end,
                        if there is one.'
                      enum:
                      - Due
                      - Sent
                      - Refused
                      type: string
                    subject:
                      description: Subject is what needs the person.
                      properties:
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
                        namespace:
                          description: Namespace is the object's namespace, if it
                            has one.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  required:
                  - id
                  - reason
                  - startedAt
                  - state
                  - subject
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  speak of.
                format: int64
                type: integer
              open:
                description: Open counts the messages whose trouble goes on.
                format: int32
                type: integer
              undelivered:
                description: Undelivered counts those that are Due or Refused, and
                  the incidents that there is no room for yet.
                format: int32
                type: integer
              version:
                description: Version is that of this format. Suture leaves alone a
                  status of a later one.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
