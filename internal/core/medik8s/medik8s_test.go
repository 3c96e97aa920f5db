package medik8s_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
)

func TestARemediationIsMadeFromItsTemplateAndKnownAgain(t *testing.T) {
	spec, err := medik8s.ReadTemplate([]byte(`{"spec": {"template": {"spec": {"power": "cycle"}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	template := v1alpha1.RemediationTemplate{APIVersion: "example.test/v1", Kind: "RebootTemplate", Namespace: "repairs", Name: "hard"}
	made := medik8s.Remediate(template, model.Record{Subject: model.Subject{Name: "n1"}, UID: "record"}, &model.HandOffAnswer{Spec: spec}).Edit.Object
	const want = `{"apiVersion":"example.test/v1","kind":"Reboot","metadata":{"name":"n1","namespace":"repairs",` +
		`"annotations":{"remediation.medik8s.io/node-name":"n1","remediation.medik8s.io/template-name":"hard"},` +
		`"ownerReferences":[{"apiVersion":"suture.dev/v1alpha1","kind":"NodeHealth","name":"n1","uid":"record"}]},"spec":{"power":"cycle"}}`
	if made != want {
		t.Errorf("it is %s", made)
	}
	for item, wantRival := range map[string]string{
		made: "", `{"metadata": {"name": "n2"}}`: "", `{"metadata": {"name": "n1"}}`: "n1",
		`{"metadata": {"name": "n1-x7k", "annotations": {"remediation.medik8s.io/node-name": "n1"}}}`: "n1-x7k",
	} {
		if _, rival, err := medik8s.ReadRemediations([]byte(`{"items": [`+item+`]}`), "n1"); err != nil || rival != wantRival {
			t.Errorf("%s: the rival is %q: %v", item, rival, err)
		}
	}
}

func TestOnlyATemplateWithASpecIsOne(t *testing.T) {
	for text, good := range map[string]bool{
		`{"spec": {"template": {"spec": {}}}}`: true, `{"spec": {"template": {}}}`: false, `{"spec": {"template": {"spec": 1}}}`: false,
	} {
		if _, err := medik8s.ReadTemplate([]byte(text)); (err == nil) != good {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestALeaseIsHeldFromItsRenewalForItsDuration(t *testing.T) {
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for spec, held := range map[string]bool{
		`{"renewTime": "2030-01-01T11:59:00.000001Z", "leaseDurationSeconds": 60}`: true,
		`{"renewTime": "2030-01-01T11:59:00.000000Z", "leaseDurationSeconds": 60}`: false,
		`{"holderIdentity": "other", "leaseDurationSeconds": 60}`:                  false,
		`{}`: false,
	} {
		if lease, err := medik8s.ReadLease([]byte(`{"spec": ` + spec + `}`)); err != nil || lease.Expires.After(noon) != held {
			t.Errorf("%s: %+v, %v", spec, lease, err)
		}
	}
}
