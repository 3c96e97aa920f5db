package report

import (
	"regexp"
	"slices"
	"strings"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// maxRunsOn is the most that the explanation of a workload has.
const maxRunsOn = 10

// RunsOn gives the latest runs that bear on a workload, newest first.
func RunsOn(workload model.Subject, s *model.Snapshot) (runs []Run) {
	var pods []model.Pod
	if p := s.Patient(workload); p != nil {
		pods = p.Pods
	}
	for i := range s.Runbooks {
		if b := &s.Runbooks[i]; b.Namespace == workload.Namespace {
			runs = append(runs, slices.DeleteFunc(runsOf(b), func(r Run) bool { return !r.bearsOn(workload, pods) })...)
		}
	}
	slices.SortStableFunc(runs, func(a, b Run) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return runs[:min(len(runs), maxRunsOn)]
}

// bearsOn is true of a run that a workload's finding called for, or that has a step on the workload or on one of its pods.
func (r Run) bearsOn(workload model.Subject, pods []model.Pod) bool {
	is := func(kind, name string) bool {
		return (name == workload.Name && model.Kind(kind).Bare() == workload.Kind.Bare()) || (model.Kind(kind) == model.KindPod && hadPod(workload, pods, name))
	}
	called := r.Trigger.Type == string(v1alpha1.ByFinding) && is(r.Trigger.Labels["kind"], r.Trigger.Labels["name"])
	return called || slices.ContainsFunc(r.Steps, func(s Step) bool { return is(s.Target.Kind, s.Target.Name) })
}

// Kubernetes writes a template's hash, and the random end of a name, in alphabets of their own.
const templateHash, randomEnd = `-[4-9bcdf]{6,10}`, `-[2456789bcdfghjklmnpqrstvwxz]{5}$`

// podSuffixes are what each kind's controller adds to the workload's name to name a pod.
var podSuffixes = map[model.Kind]*regexp.Regexp{
	model.KindDeployment:  regexp.MustCompile(`^` + templateHash + randomEnd),
	model.KindRollout:     regexp.MustCompile(`^` + templateHash + randomEnd),
	model.KindStatefulSet: regexp.MustCompile(`^-\d+$`),
	model.KindDaemonSet:   regexp.MustCompile(`^` + randomEnd),
	model.KindReplicaSet:  regexp.MustCompile(`^` + randomEnd),
}

// hadPod knows one that has gone by the form of its name, since a run keeps no more of a pod that it has evicted.
func hadPod(workload model.Subject, pods []model.Pod, name string) bool {
	suffix, prefixed := strings.CutPrefix(name, workload.Name)
	form := podSuffixes[workload.Kind]
	return (prefixed && form != nil && form.MatchString(suffix)) || slices.ContainsFunc(pods, func(p model.Pod) bool { return p.Name == name })
}
