package runbook

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

const templatePath = "/spec/template"

var errOvertaken = errors.New("the revision that was found sick is not the latest")

// revision is one of a Deployment's ReplicaSets.
type revision struct {
	name, template  string
	number, serving int
}

func revisionsOf(a *model.Answer) (revisions []revision) {
	deployment := &unstructured.Unstructured{Object: a.Object}
	for _, document := range a.ReplicaSets {
		rs := unstructured.Unstructured{Object: document}
		if owners := rs.GetOwnerReferences(); len(owners) == 0 || owners[0].UID != deployment.GetUID() {
			continue
		}
		bare, _ := field.Apply(document, []v1alpha1.Change{{Path: templatePath + "/metadata/labels/pod-template-hash"}}) // to remove a key cannot fail
		r := revision{name: rs.GetName(), template: field.Get(bare, templatePath)}
		r.number, _ = strconv.Atoi(rs.GetAnnotations()["deployment.kubernetes.io/revision"])
		if field.Get(document, "/status/availableReplicas") != "" {
			r.serving = 1
		}
		revisions = append(revisions, r)
	}
	return revisions
}

// planRollBack prefers a revision that still serves, since the one before a bad release may have been another.
func (s *step) planRollBack(a *model.Answer) ([]v1alpha1.Change, error) {
	revisions, template := revisionsOf(a), field.Get(a.Object, templatePath)
	i := slices.IndexFunc(revisions, func(r revision) bool { return r.template == template })
	facts := s.Spec.Trigger.Labels
	switch {
	case field.Get(a.Object, "/spec/paused") == "true":
		return nil, errors.New("the Deployment is paused")
	case i < 0:
		return nil, errNotYet
	case s.Spec.Trigger.Type == v1alpha1.ByFinding && facts["name"] == s.Target.Name && facts["revision"] != revisions[i].name && !touched(s.Status):
		return nil, errOvertaken
	}
	from := revisions[i].name
	if revisions = slices.DeleteFunc(revisions, func(r revision) bool { return r.template == template }); len(revisions) == 0 {
		return nil, errors.New("the Deployment has no earlier revision")
	}
	to := slices.MaxFunc(revisions, func(a, b revision) int { return cmp.Or(a.serving-b.serving, a.number-b.number) })
	s.Revisions = &v1alpha1.Revisions{From: from, To: to.name}
	return templateChange(a, *s.Revisions), nil
}

// templateChange is empty if either ReplicaSet has gone.
func templateChange(a *model.Answer, between v1alpha1.Revisions) []v1alpha1.Change {
	templates := map[string]string{}
	for _, r := range revisionsOf(a) {
		templates[r.name] = r.template
	}
	if templates[between.From] == "" || templates[between.To] == "" {
		return nil
	}
	return []v1alpha1.Change{{Path: templatePath, From: templates[between.From], To: templates[between.To]}}
}
