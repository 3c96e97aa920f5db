// Package v1alpha1 holds Suture's custom resources and the names that users write against.
//
// +kubebuilder:object:generate=true
// +groupName=suture.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of every type in this package.
var GroupVersion = schema.GroupVersion{Group: "suture.dev", Version: "v1alpha1"}

// AddToScheme registers the types of this package.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion,
		&HealingPolicy{}, &HealingPolicyList{},
		&ClusterHealingPolicy{}, &ClusterHealingPolicyList{},
		&WorkloadHealth{}, &WorkloadHealthList{},
		&GroupHealth{}, &GroupHealthList{},
		&NodeHealth{}, &NodeHealthList{},
		&Pause{}, &PauseList{},
		&Destination{}, &DestinationList{},
		&Runbook{}, &RunbookList{},
		&RunbookRun{}, &RunbookRunList{},
		&SleepRecord{}, &SleepRecordList{},
	)
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
