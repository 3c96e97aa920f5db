package model

// Reason is the one word for why Suture acts or holds back. Status, Events, logs, metrics and the
// CLI all show the same one.
type Reason string

// Where a subject stands.
const (
	ReasonHealthy          Reason = "Healthy"
	ReasonStarting         Reason = "Starting"
	ReasonNotSickYet       Reason = "NotSickYet"
	ReasonSettling         Reason = "Settling"
	ReasonWorkloadGone     Reason = "WorkloadGone"
	ReasonAwaitingSibling  Reason = "AwaitingSibling"
	ReasonBadRelease       Reason = "BadRelease"
	ReasonNoCure           Reason = "RestartWouldNotHelp"
	ReasonDependencyDown   Reason = "DependencyDown"
	ReasonDependencyAsleep Reason = "DependencyAsleep"
	ReasonAboutToRetry     Reason = "AboutToRetry"
	ReasonSharedOutage     Reason = "SharedOutage"
	ReasonReleasing        Reason = "Releasing"
	ReasonRepairDue        Reason = "RepairDue"
	ReasonCannotMove       Reason = "CannotMove"
)

// Where a node or a rack stands.
const (
	ReasonTainted         Reason = "Tainted"
	ReasonClearing        Reason = "Clearing"
	ReasonBlamed          Reason = "Blamed"
	ReasonWidespread      Reason = "Widespread"
	ReasonFollowsWorkload Reason = "FollowsWorkload"
	ReasonNodeGone        Reason = "NodeGone"
)

// Where the hand-off of a node stands.
const (
	ReasonNotLookedYet    Reason = "NotLookedYet"
	ReasonOthersRemediate Reason = "RemediatedByOthers"
	ReasonHandOffBudget   Reason = "HandOffBudget"
	ReasonLeaseTaken      Reason = "LeaseTaken"
	ReasonHandedOff       Reason = "HandedOff"
	ReasonHandOffFailed   Reason = "HandOffFailed"
	ReasonTakenBack       Reason = "TakenBack"
)

// Why a gate holds a repair.
const (
	ReasonProtected         Reason = "Protected"
	ReasonKindNotOptedIn    Reason = "KindNotOptedIn"
	ReasonInvalidPolicy     Reason = "InvalidPolicy"
	ReasonJournalUnreadable Reason = "JournalUnreadable"
	ReasonLatched           Reason = "Latched"
	ReasonAttemptOpen       Reason = "AttemptUnderWay"
	ReasonPaused            Reason = "Paused"
	ReasonMaintenance       Reason = "MaintenanceWindow"
	ReasonLocalData         Reason = "LocalData"
	ReasonRollout           Reason = "RolloutInProgress"
	ReasonManualUpdate      Reason = "UpdatesOnDelete"
	ReasonMassStop          Reason = "MassStop"
	ReasonBlockedByPDB      Reason = "BlockedByPDB"
	ReasonMultiplePDBs      Reason = "MultiplePDBs"
	ReasonFruitless         Reason = "TooManyFruitless"
	ReasonBackOff           Reason = "BackingOff"
	ReasonAwaitingCanary    Reason = "AwaitingCanary"
	ReasonPace              Reason = "Paced"
	ReasonWorkloadBudget    Reason = "WorkloadBudget"
	ReasonNamespaceBudget   Reason = "NamespaceBudget"
	ReasonClusterBudget     Reason = "ClusterBudget"
	ReasonControlPlane      Reason = "ControlPlaneSick"
	ReasonUnlikelyToHelp    Reason = "UnlikelyToHelp"
	ReasonBlastRadius       Reason = "BlastRadius"
	ReasonNodeSettling      Reason = "NodeSettling"
	ReasonAwaitingTaint     Reason = "AwaitingTaint"
	ReasonNoRoom            Reason = "NoRoom"
	ReasonMoveReturned      Reason = "MoveReturned"
	ReasonTaintRemoved      Reason = "TaintRemoved"
	ReasonCordoned          Reason = "CordonedByOthers"
	ReasonLastNode          Reason = "LastUsableNode"
	ReasonNodeBudget        Reason = "NodeBudget"
	ReasonRackBudget        Reason = "RackBudget"
	ReasonAwaitingApproval  Reason = "AwaitingApproval"
)

// What came of a step.
const (
	ReasonEvicted            Reason = "Evicted"
	ReasonDeleted            Reason = "Deleted"
	ReasonObserveMode        Reason = "ObserveMode"
	ReasonReplacementRefused Reason = "ReplacementRefused"
	ReasonRefused            Reason = "Refused"
	ReasonThrottled          Reason = "Throttled"
	ReasonNotDone            Reason = "NotDone"
	ReasonCannotAct          Reason = "CannotAct"
	ReasonRepairSucceeded    Reason = "RepairSucceeded"
	ReasonRepairFailed       Reason = "RepairFailed"
	ReasonPremature          Reason = "CanaryPremature"
	ReasonSuperseded         Reason = "Superseded"
	ReasonRecovered          Reason = "RecoveredByItself"
	ReasonOutageOver         Reason = "OutageOver"
	ReasonHealed             Reason = "Healed"
	ReasonOverridden         Reason = "Overridden"
	ReasonNewRevision        Reason = "NewRevision"
	ReasonTaintLifted        Reason = "TaintLifted"
	ReasonCleared            Reason = "Cleared"
	ReasonPathAtFault        Reason = "PathAtFault"
	ReasonRetracted          Reason = "BlameRetracted"
	ReasonApproved           Reason = "Approved"
	ReasonApprovalVoid       Reason = "ApprovalVoid"
)

// Where a Runbook or a run stands.
const (
	ReasonInvalidRunbook    Reason = "InvalidRunbook"
	ReasonMissingPermission Reason = "MissingPermission"
	ReasonRunbookGone       Reason = "RunbookGone"
	ReasonCoolingDown       Reason = "CoolingDown"
	ReasonRunBudget         Reason = "RunBudget"
	ReasonUnchecked         Reason = "NotCheckedYet"
	ReasonRunning           Reason = "RunUnderWay"
	ReasonUndoing           Reason = "Undoing"
	ReasonStepFailed        Reason = "StepFailed"
	ReasonTroubleRemains    Reason = "TroubleRemains"
	ReasonUndoFailed        Reason = "UndoFailed"
	ReasonNotApproved       Reason = "NotApproved"
	ReasonCancelled         Reason = "Cancelled"
	ReasonNoCall            Reason = "NoCallForIt"
	ReasonRunSucceeded      Reason = "RunSucceeded"
	ReasonRunFailed         Reason = "RunFailed"
)

// Where a SleepInfo, or one of its objects, stands.
const (
	ReasonAwake            Reason = "Awake"
	ReasonAsleep           Reason = "Asleep"
	ReasonKeptAwake        Reason = "KeptAwake"
	ReasonFallingAsleep    Reason = "FallingAsleep"
	ReasonWaking           Reason = "Waking"
	ReasonTakingOver       Reason = "TakingOver"
	ReasonKubeGreen        Reason = "KubeGreenActs"
	ReasonInvalidSleepInfo Reason = "InvalidSleepInfo"
	ReasonNothingSelected  Reason = "NothingSelected"
	ReasonNameUnmatched    Reason = "NameUnmatched"
	ReasonTimesCoincide    Reason = "TimesCoincide"
	ReasonWokenByOthers    Reason = "WokenByOthers"
	ReasonHeldByAnother    Reason = "HeldByAnother"
	ReasonAwaitingNeed     Reason = "AwaitingDependency"
	ReasonWriteBudget      Reason = "WriteBudget"
	ReasonPatchFailed      Reason = "PatchFailed"
	ReasonSavedUnreadable  Reason = "SavedStateUnreadable"
	ReasonSavedLost        Reason = "SavedStateLost"
	ReasonSecretUnreadable Reason = "SecretUnreadable"
	ReasonSecretOverreach  Reason = "SecretOverreaches"
)

// OfSleep is true of the reasons for which a workload is Healthy though it does not serve.
func (r Reason) OfSleep() bool {
	return r == ReasonAsleep || r == ReasonWaking || r == ReasonDependencyAsleep
}

// NeedsPerson is true of the reasons that Suture escalates: waiting will not end them.
func (r Reason) NeedsPerson() bool {
	switch r {
	case ReasonBadRelease, ReasonNoCure, ReasonSharedOutage, ReasonProtected, ReasonKindNotOptedIn, ReasonInvalidPolicy,
		ReasonJournalUnreadable, ReasonLatched, ReasonLocalData, ReasonManualUpdate, ReasonMassStop,
		ReasonBlockedByPDB, ReasonMultiplePDBs, ReasonFruitless, ReasonReplacementRefused, ReasonRefused, ReasonCannotAct,
		ReasonCannotMove, ReasonWidespread, ReasonFollowsWorkload, ReasonNoRoom, ReasonMoveReturned, ReasonLastNode, ReasonHandOffFailed,
		ReasonNodeBudget, ReasonRackBudget, ReasonAwaitingApproval, ReasonRunFailed,
		ReasonInvalidRunbook, ReasonMissingPermission,
		ReasonKubeGreen, ReasonInvalidSleepInfo, ReasonPatchFailed, ReasonSavedUnreadable, ReasonSavedLost, ReasonSecretUnreadable:
		return true
	default:
		return false
	}
}
