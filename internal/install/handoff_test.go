package install

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

func TestAnUninstallNamesTheRemediationsThatItLeaves(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	out := journal.Append(nil, model.Entry{
		Action: model.StepHandOff, Outcome: model.Succeeded, Reason: model.ReasonHandedOff,
		Template: &v1alpha1.RemediationTemplate{Kind: "RebootTemplate", Namespace: "repairs"},
		Targets:  []model.Target{{Placement: model.Placement{UID: "uid"}, Op: model.Create, Outcome: model.Succeeded}},
	}, time.Now())
	back := journal.Append(out, model.Entry{Action: model.StepTakeBack, Outcome: model.Noted, Reason: model.ReasonTakenBack}, time.Now())
	cluster := fake.NewClientBuilder().WithScheme(scheme)
	for node, j := range map[string]model.Journal{"out": out, "back": back} {
		text, err := journal.Encode(j)
		if err != nil {
			t.Fatal(err)
		}
		cluster.WithObjects(&v1alpha1.NodeHealth{ObjectMeta: metav1.ObjectMeta{Name: node, Annotations: map[string]string{v1alpha1.JournalAnnotation: text}}})
	}
	left, err := remediations(t.Context(), &kube.Cluster{WithWatch: cluster.Build()})
	if err != nil || len(left) != 1 || left[0].Args() != "-n repairs reboot/out" {
		t.Errorf("%v, %v", left, err)
	}
}
