package medik8s

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
)

// ReadTemplate gives the spec that a template, in JSON, has for its remediations.
func ReadTemplate(text []byte) (model.Document, error) {
	var t struct {
		Spec struct{ Template struct{ Spec model.Document } }
	}
	if json.Unmarshal(text, &t) != nil || t.Spec.Template.Spec == nil {
		return nil, errors.New("it has no spec.template.spec")
	}
	return t.Spec.Template.Spec, nil
}

// ReadLease reads one in JSON. With no time of renewal, or no duration, it has long expired.
func ReadLease(text []byte) (model.NodeLease, error) {
	var whole model.Document
	var l struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			HolderIdentity       string
			RenewTime            time.Time
			LeaseDurationSeconds int
		}
	}
	if json.Unmarshal(text, &whole) != nil || json.Unmarshal(text, &l) != nil {
		return model.NodeLease{}, errors.New("it is no Lease")
	}
	expires := l.Spec.RenewTime.Add(time.Duration(l.Spec.LeaseDurationSeconds) * time.Second).UTC()
	return model.NodeLease{UID: string(l.Metadata.UID), Holder: l.Spec.HolderIdentity, Expires: expires, Spec: field.Get(whole, "/spec")}, nil
}

type remediation struct {
	Metadata metav1.ObjectMeta
	Status   struct {
		Conditions []struct{ Type, Status, Reason, Message string }
	}
}

// ReadRemediations finds a node's in a list, in JSON: Suture's own, and the name of anyone else's.
func ReadRemediations(text []byte, node string) (own model.Remediation, rival string, err error) {
	var list struct{ Items []remediation }
	if json.Unmarshal(text, &list) != nil {
		return own, "", errors.New("their status.conditions are not as Kubernetes has conditions")
	}
	for _, r := range list.Items {
		switch m := r.Metadata; {
		case m.Name != node && m.Annotations[nodeAnnotation] != node:
		case m.Name == node && slices.ContainsFunc(m.OwnerReferences, isRecord):
			own = r.read()
		default:
			rival = m.Name
		}
	}
	return own, rival, nil
}

func isRecord(owner metav1.OwnerReference) bool {
	return owner.APIVersion == v1alpha1.GroupVersion.String() && owner.Kind == string(model.KindNodeRecord)
}

func (r remediation) read() model.Remediation {
	own := model.Remediation{UID: string(r.Metadata.UID), Deleting: r.Metadata.DeletionTimestamp != nil}
	for _, c := range r.Status.Conditions {
		if c.Type == "Succeeded" {
			own.Succeeded, own.Failed = c.Status == string(metav1.ConditionTrue), c.Status == string(metav1.ConditionFalse)
			own.Words = model.Line(cmp.Or(c.Message, c.Reason, "no reason given"))
		}
	}
	return own
}
