apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived, ResponseStarted]
rules:
  # These may ask for a dry run in their body.
  - level: Request
    verbs: [delete, deletecollection]
  - level: Request
    resources: [{resources: [pods/eviction]}]
  - level: Metadata
    verbs: [create, update, patch]
  # Reads are kept only for the accounts under test, where they show a missing permission.
  - level: None
    userGroups: ["system:serviceaccounts:kube-system"]
  - level: Metadata
    userGroups: ["system:serviceaccounts"]
