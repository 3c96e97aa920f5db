package cases_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/tell/signals"
	"suture.dev/suture/internal/tell/telemetry"
	"suture.dev/suture/test/story"
)

func asSuture(s *story.Story) *kube.Cluster {
	s.T.Helper()
	ctrllog.SetLogger(logr.Discard()) // or it complains that it has none
	config, err := clientcmd.BuildConfigFromFlags("", s.OwnKubeconfig)
	s.Must(err)
	c, err := kube.Connect(config)
	s.Must(err)
	return c
}

func TestADryRunIsPermittedAndLeavesTheLeaseToItsHolder(t *testing.T) {
	s := begin(t)
	c := asSuture(s)
	follower := lease.Lease{Client: c, Replica: "follower"}

	s.Must(follower.DryRun(s.Context()))

	s.Until("the holder to answer at the address in its Lease", func() bool {
		holder, err := lease.Read(s.Context(), c)
		s.Must(err)
		_, err = signals.Ask(s.Context(), holder.Address, holder.Identity, nil)
		return err == nil
	})
}

func TestEventsAboutWhatHasNoNamespaceAreAcceptedAndShown(t *testing.T) {
	s := begin(t)
	var node corev1.Node
	s.Must(s.Client().Get(s.Context(), client.ObjectKey{Name: cluster.NodeName(1)}, &node))
	subject, own := model.Subject{Kind: model.KindNode, Name: node.Name}, v1alpha1.GroupVersion.String()
	events := telemetry.SendEvents(s.Context(), asSuture(s), func() bool { return false }, slog.New(slog.NewTextHandler(t.Output(), nil)))
	defer events.Close(s.Context())

	for message, about := range map[string]model.Ref{
		"by its UID":  {Subject: subject, UID: string(node.UID)},
		"by its name": {Subject: subject},
		"of a record": {Subject: subject.RecordSubject(), APIVersion: own},
		"of a rack":   {Subject: model.Subject{Kind: model.KindRack, Name: "R_1"}.RecordSubject(), APIVersion: own},
	} {
		events.Add(model.Notice{About: about, Step: model.StepCordonNode, Reason: "Trial", Message: message}, "replica")
	}

	s.Until("four Events", func() bool {
		return len(strings.Fields(s.Kubectl("get", "events", "-n", "default", "--field-selector=reason=Trial", "-o", "name"))) == 4
	})
	s.Says(s.Kubectl("describe", "node", node.Name), "by its UID", "by its name")
}
