// Package kubegreen holds SleepInfo, which is kube-green's resource, as Suture serves it.
//
// +kubebuilder:object:generate=true
// +groupName=kube-green.com
// +versionName=v1alpha1
package kubegreen

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the API group and version of SleepInfo.
var GroupVersion = schema.GroupVersion{Group: "kube-green.com", Version: "v1alpha1"}

// AddToScheme registers the types of this package.
func AddToScheme(s *runtime.Scheme) error {
	s.AddKnownTypes(GroupVersion, &SleepInfo{}, &SleepInfoList{})
	metav1.AddToGroupVersion(s, GroupVersion)
	return nil
}
