package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Trigger is what calls for a run. Each time that it begins to fire is good for one.
//
// +kubebuilder:validation:XValidation:rule="[has(self.alert), has(self.finding), has(self.schedule), has(self.promql)].exists_one(set, set)",message="must have exactly one of alert, finding, schedule and promql"
type Trigger struct {
	// Alert fires with an alert from Alertmanager.
	// +optional
	Alert *AlertTrigger `json:"alert,omitempty"`
	// Finding fires while Suture finds a workload of the namespace sick.
	// +optional
	Finding *FindingTrigger `json:"finding,omitempty"`
	// Schedule fires at set times.
	// +optional
	Schedule *ScheduleTrigger `json:"schedule,omitempty"`
	// PromQL fires while a query's value meets a condition.
	// +optional
	PromQL *QueryTrigger `json:"promql,omitempty"`
}

// AlertTrigger selects alerts. One with a namespace label reaches only the Runbooks of that namespace.
type AlertTrigger struct {
	// MatchLabels are labels that the alert must all have.
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=32
	MatchLabels map[string]string `json:"matchLabels"`
}

// FindingTrigger selects findings. All that it sets must match.
//
// +kubebuilder:validation:XValidation:rule="has(self.cause) || has(self.reason) || has(self.exit)",message="must have a cause, a reason or an exit"
type FindingTrigger struct {
	// Cause is the finding's, such as Release.
	// +kubebuilder:validation:Enum=Admission;Unschedulable;Config;Dependency;Release;Node;Pod;Unknown
	// +optional
	Cause Cause `json:"cause,omitempty"`

	// Reason is that of the workload's record, such as Latched.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Reason string `json:"reason,omitempty"`

	// Exit is Kubernetes' word on why a failing container last ended, such as OOMKilled.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	Exit string `json:"exit,omitempty"`

	// Kind is the workload's. The default is Deployment.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	Kind string `json:"kind,omitempty"`

	// Selector selects workloads by their labels. Left out, it is all in the namespace.
	// +optional
	Selector *Selector `json:"selector,omitempty"`
}

// ScheduleTrigger is a schedule as a CronJob has one.
type ScheduleTrigger struct {
	// Cron has five fields, as in "30 3 * * 1-5", or is such as @daily or @every 6h.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=128
	Cron string `json:"cron"`

	// TimeZone is an IANA name, such as Europe/Rome. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// StartWithin is how late a run may start. The default is 1h.
	// +optional
	StartWithin Span `json:"startWithin,omitempty"`
}

// QueryTrigger is a condition on the value of a query.
type QueryTrigger struct {
	// Query is sent to Prometheus as it is written, and must give one number.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Query string `json:"query"`

	// When is the condition on value.
	When Expression `json:"when"`

	// For is how long it must have held. The default is 1m.
	// +optional
	For Span `json:"for,omitempty"`
}

// TriggerType says what called for a run.
//
// +kubebuilder:validation:Enum=Alert;Finding;Schedule;PromQL;Manual
type TriggerType string

// The types of trigger.
const (
	ByAlert    TriggerType = "Alert"
	ByFinding  TriggerType = "Finding"
	BySchedule TriggerType = "Schedule"
	ByQuery    TriggerType = "PromQL"
	ByHand     TriggerType = "Manual"
)

// Bounds of a Runbook's firings, for those who fill them.
const (
	// MaxFirings is the most that one Runbook has.
	MaxFirings = 100
	// MaxLabelBytes is the most that the names and values of one's labels add up to.
	MaxLabelBytes = 4096
)

// Occasion is one call for a run.
type Occasion struct {
	// Type says what made the call.
	// +kubebuilder:default=Manual
	// +optional
	Type TriggerType `json:"type,omitempty"`

	// ID tells it from the Runbook's others.
	// +kubebuilder:validation:MaxLength=10
	// +optional
	ID string `json:"id,omitempty"`

	// Since is when it began.
	// +optional
	Since metav1.Time `json:"since,omitzero"`

	// Labels are what expressions know as trigger: an alert's labels, the facts of a finding, or a person's values.
	// +kubebuilder:validation:MaxProperties=256
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// Firing is an Occasion as its Runbook follows it.
type Firing struct {
	Occasion `json:",inline"`

	// HeardAt is when Alertmanager last told of it, to within an hour.
	// +optional
	HeardAt metav1.Time `json:"heardAt,omitzero"`

	// Unacknowledged is true while Alertmanager has told of it only in posts that Suture had to refuse, and so may never tell of its end.
	// +optional
	Unacknowledged bool `json:"unacknowledged,omitempty"`

	// EndedAt is when it stopped firing.
	// +optional
	EndedAt metav1.Time `json:"endedAt,omitzero"`

	// Run names the run that was made of it.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Run string `json:"run,omitempty"`
}
