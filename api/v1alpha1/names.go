package v1alpha1

// Annotations that Suture reads or writes.
const (
	// JournalAnnotation holds a record's journal, a JSON array of versioned entries.
	JournalAnnotation = "suture.dev/health-journal"
	// OverrideAnnotation, set to "true" on a record, ends its latch and buys one canary.
	OverrideAnnotation = "suture.dev/manual-override"
	// BareOverrideAnnotation means the same as OverrideAnnotation.
	BareOverrideAnnotation = "manual-override"
	// ApprovalAnnotation, on a rack's record, holds a person's approval until it is journalled.
	ApprovalAnnotation = "suture.dev/approval"
	// WindowAnnotation, on an Eviction that Suture makes, carries the signed window that permits it.
	WindowAnnotation = "suture.dev/window"
	// DependsOnAnnotation, on a workload or its pod template, lists what it needs.
	DependsOnAnnotation = "suture.dev/depends-on"
	// ExcludeMark, as an annotation or a label of a pod or its workload, keeps Suture away from it.
	ExcludeMark = "suture.dev/exclude"
	// SavedAnnotation, on an object that is asleep, holds the values that it wakes to, as versioned JSON.
	SavedAnnotation = "suture.dev/asleep"
	// AwakeUntilAnnotation, on a SleepInfo, keeps what it selects awake until an RFC 3339 time.
	AwakeUntilAnnotation = "suture.dev/awake-until"
	// SleepPausedAnnotation, on a SleepInfo, keeps it from putting anything to sleep. It is "true", or the RFC 3339 time at which that ends.
	SleepPausedAnnotation = "suture.dev/sleep-paused"
)

// Condition types, as kstatus reads them.
const (
	// ConditionReady is true when all is as it should be.
	ConditionReady = "Ready"
	// ConditionReconciling is true while Suture watches, waits or repairs.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when it takes a person to go on.
	ConditionStalled = "Stalled"
)

const (
	// ClusterPolicyName is the name of the one ClusterHealingPolicy.
	ClusterPolicyName = "cluster"
	// TaintKey is the key of the only taint that Suture adds or removes. Its effect is NoSchedule.
	TaintKey = "suture.dev/unhealthy"
	// RunbookAccount is the service account as which Suture acts for a namespace's owners.
	RunbookAccount = "suture-runbook"
	// RunbookLabel names the Runbook of a run, and of its Jobs.
	RunbookLabel = "suture.dev/runbook"
	// SystemNamespace is Suture's own namespace.
	SystemNamespace = "suture-system"
)
