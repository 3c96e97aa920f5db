package kubegreen

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// In the rules below, an empty string is never two single quotes, of which gofmt makes a typographer's quote. Weekdays have
// two short rules since an older API server reckons the cost of an int-or-string by the largest request, whatever its maxLength.

// SleepInfo puts the workloads of its namespace to sleep on a schedule.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=sleepinfos
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name=Selected,type=integer,JSONPath=`.status.selected`
// +kubebuilder:printcolumn:name=Asleep,type=integer,JSONPath=`.status.asleep`
// +kubebuilder:printcolumn:name=Next,type=string,JSONPath=`.status.nextAt`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type SleepInfo struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Spec SleepInfoSpec `json:"spec"`
	// +optional
	Status SleepInfoStatus `json:"status,omitzero"`
}

// SleepInfoSpec says when, and what.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.wakeUpWeekdays) || self.?wakeUpAt.orValue("").size() > 0`,fieldPath=".wakeUpWeekdays",message="needs a wakeUpAt"
type SleepInfoSpec struct {
	// Weekdays are the local days on which it goes to sleep and wakes, as in cron: 1-5, Mon-Fri, 1,3 or *. Sunday is 0 or 7.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`type(self) == int || self.matches(r'^[ ,]*(([*?]|\w+( *- *\w+)?)( */ *0*[1-9]\d*)? *(,[ ,]*|$))+$')`,message="must be days as in cron, such as 1-5, Mon-Fri or *"
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 && self <= 7 : self.matches(r'(?i)^(\W|/ *\d+|\b(0*[0-7]|sun|mon|tue|wed|thu|fri|sat)\b)*$')`,message="each day must be from 0 to 7, or from Sun to Sat; Sunday is 0 or 7"
	Weekdays intstr.IntOrString `json:"weekdays"`

	// WakeUpWeekdays are the days on which it wakes, where those differ. kube-green has no such field.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule=`type(self) == int || self.matches(r'^[ ,]*(([*?]|\w+( *- *\w+)?)( */ *0*[1-9]\d*)? *(,[ ,]*|$))+$')`,message="must be days as in cron, such as 1-5, Mon-Fri or *"
	// +kubebuilder:validation:XValidation:rule=`type(self) == int ? self >= 0 && self <= 7 : self.matches(r'(?i)^(\W|/ *\d+|\b(0*[0-7]|sun|mon|tue|wed|thu|fri|sat)\b)*$')`,message="each day must be from 0 to 7, or from Sun to Sat; Sunday is 0 or 7"
	// +optional
	WakeUpWeekdays *intstr.IntOrString `json:"wakeUpWeekdays,omitempty"`

	// SleepAt is a cron hour field, a colon, and a cron minute field: 19:00, 12,18:00 or *:*/5.
	// +kubebuilder:validation:MinLength=1
	SleepAt TimeOfDay `json:"sleepAt"`

	// WakeUpAt is written as sleepAt is. Left out, it never wakes what it has put to sleep.
	// +optional
	WakeUpAt TimeOfDay `json:"wakeUpAt,omitempty"`

	// TimeZone is an IANA name, such as Europe/Rome. Left out, it is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self == '' || self != 'Local' && !self.contains(':') && timestamp('2020-01-01T00:00:00Z').getHours(self) >= 0",message="must be an IANA time zone, such as Europe/Rome"
	// +optional
	TimeZone string `json:"timeZone,omitempty"`

	// SuspendDeployments scales Deployments to zero. Left out, it is true.
	// +optional
	SuspendDeployments *bool `json:"suspendDeployments,omitempty"`

	// SuspendStatefulSets scales StatefulSets to zero. Left out, it is true.
	// +optional
	SuspendStatefulSets *bool `json:"suspendStatefulSets,omitempty"`

	// SuspendCronJobs suspends CronJobs.
	// +optional
	SuspendCronJobs bool `json:"suspendCronJobs,omitempty"`

	// IncludeRef narrows what sleeps. An object must have every label that is listed and, if any name of its kind is, one of those.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	IncludeRef []Filter `json:"includeRef,omitempty"`

	// ExcludeRef keeps awake the objects that it names, and those with any one of its labels. It wins over includeRef.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	ExcludeRef []Filter `json:"excludeRef,omitempty"`

	// Patches say how objects of any kind sleep. The last for a kind wins, over the built-in way too.
	// They are made as the namespace's account suture-runbook.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	Patches []Patch `json:"patches,omitempty"`
}

// TimeOfDay is a cron hour field, a colon, and a cron minute field.
//
// +kubebuilder:validation:MaxLength=256
// +kubebuilder:validation:XValidation:rule=`self.size() == 0 || self.matches('^[^:]+:[^:]+$')`,message="must be hours, a colon and minutes, such as 19:00, with no seconds"
// +kubebuilder:validation:XValidation:rule=`!self.matches('^[^:]+:[^:]+$') || self.matches(r'^[ ,]*(([*?]|0*(1?\d|2[0-3])(-0*(1?\d|2[0-3]))?)(/0*[1-9]\d{0,8})? *(,[ ,]*|[ ,]*:.*$))+$')`,message="its hours must be from 0 to 23, or a cron field such as 12,18 or */2"
// +kubebuilder:validation:XValidation:rule=`!self.matches('^[^:]+:[^:]+$') || self.matches(r':[ ,]*(([*?]|0*[1-5]?\d(-0*[1-5]?\d)?)(/0*[1-9]\d{0,8})? *(,[ ,]*|$))+$')`,message="its minutes must be from 0 to 59, or a cron field such as 0,30 or */5"
// +kubebuilder:validation:XValidation:rule=`self.findAll(r'\d{1,9}-\d{1,9}').all(span, int(span.substring(0, span.indexOf('-'))) <= int(span.substring(span.indexOf('-') + 1)))`,message="a range must not run backwards; for 22-2, write 22-23,0-2"
type TimeOfDay string

// Filter picks one object by its name, or objects of every kind by their own labels.
//
// +kubebuilder:validation:XValidation:rule=`self.?name.orValue("").size() == 0 || self.?apiVersion.orValue("").size() > 0`,fieldPath=".apiVersion",reason="FieldValueRequired",message="a name needs its apiVersion, such as apps/v1"
// +kubebuilder:validation:XValidation:rule=`self.?name.orValue("").size() == 0 || self.?kind.orValue("").size() > 0`,fieldPath=".kind",reason="FieldValueRequired",message="a name needs its kind, such as Deployment"
// +kubebuilder:validation:XValidation:rule=`self.?name.orValue("").size() > 0 || has(self.matchLabels) && self.matchLabels.size() > 0`,message="must have apiVersion, kind and name, or matchLabels"
type Filter struct {
	// APIVersion is that of the named object. Only its group counts.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind is that of the named object. It does not narrow matchLabels.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Kind string `json:"kind,omitempty"`

	// Name is the object's.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`

	// MatchLabels are those of the object itself, and not of its pods.
	// +kubebuilder:validation:MaxProperties=64
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
}

// Patch is how the objects of one kind sleep.
type Patch struct {
	// Target is the kind. One that the cluster lacks is ignored.
	Target Target `json:"target"`

	// Patch is an RFC 6902 patch, as YAML or JSON. Its add makes missing parents, and its remove allows a missing path.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=16384
	Patch string `json:"patch"`
}

// Target is a kind, in any version.
type Target struct {
	// Group is empty for Kubernetes' core kinds.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is spelt as in a manifest.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
}

// SleepInfoList is a list of SleepInfo.
//
// +kubebuilder:object:root=true
type SleepInfoList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	Items []SleepInfo `json:"items"`
}
