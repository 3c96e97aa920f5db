//go:build e2e

// Package sleep_test tells of scheduled sleep on a real control plane with simulated nodes. Suture runs as its own
// account, with its webhooks registered.
package sleep_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/test/story"
)

var suite = &story.Suite{Patience: 2 * time.Minute, WithSleep: true}

func TestMain(m *testing.M) { suite.Main(m, cluster.Simulated, installKilns) }

// nights is the name of a story's SleepInfo, where it has only one.
const nights = "nights"

// beat paces the polls of all stories together. The API server puts an administrator's calls ahead of Suture's,
// so on a busy machine thirty stories that each polled at will would starve what they wait for.
var beat = time.Tick(40 * time.Millisecond)

// begin starts a story that runs beside the others.
func begin(t *testing.T) *story.Story {
	t.Helper()
	t.Parallel()
	return suite.Begin(t)
}

// schedule applies a SleepInfo that is in a state now, whatever the hour, with more fields of its spec in YAML's flow style.
func schedule(s *story.Story, name string, state kubegreen.State, fields string) {
	s.T.Helper()
	sleepAt, wakeUpAt := story.TimesFor(state)
	sleepInfo(s, name, fmt.Sprintf(`weekdays: "*", sleepAt: %q, wakeUpAt: %q, %s`, sleepAt, wakeUpAt, fields))
}

// sleepInfo applies one with a whole spec, in YAML's flow style.
func sleepInfo(s *story.Story, name, spec string) {
	s.T.Helper()
	s.Given(`{apiVersion: kube-green.com/v1alpha1, kind: SleepInfo, metadata: {name: ` + name + `, namespace: NAMESPACE}, spec: {` + spec + `}}`)
}

// turn edits a SleepInfo's times, so that a state is due now.
func turn(s *story.Story, name string, state kubegreen.State) {
	s.T.Helper()
	sleepAt, wakeUpAt := story.TimesFor(state)
	info := &kubegreen.SleepInfo{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name}}
	patch := fmt.Appendf(nil, `{"spec":{"sleepAt":%q,"wakeUpAt":%q}}`, sleepAt, wakeUpAt)
	s.Must(s.Client().Patch(s.Context(), info, client.RawPatch(types.MergePatchType, patch)))
}

// awaitStatus waits until a SleepInfo's status speaks of its present spec, and meets a condition.
func awaitStatus(s *story.Story, name, what string, met func(kubegreen.SleepInfoStatus) bool) kubegreen.SleepInfoStatus {
	s.T.Helper()
	var info kubegreen.SleepInfo
	there := false
	defer func() {
		if !there {
			s.T.Logf("the status of %s, at generation %d, is %+v", name, info.Generation, info.Status)
		}
	}()
	s.Until(name+" to "+what, func() bool {
		<-beat
		info = kubegreen.SleepInfo{}
		s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: name}, &info))
		there = info.Status.ObservedGeneration == info.Generation && met(info.Status)
		return there
	})
	return info.Status
}

// await waits until a SleepInfo's Ready condition has a reason.
func await(s *story.Story, name string, reason model.Reason) kubegreen.SleepInfoStatus {
	s.T.Helper()
	return awaitStatus(s, name, "be "+string(reason), func(status kubegreen.SleepInfoStatus) bool {
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason == string(reason)
	})
}

// awaitNote waits for a note on an object, such as deployment/web, or with none on the SleepInfo itself. It gives the message.
func awaitNote(s *story.Story, name, object string, reason model.Reason) (message string) {
	s.T.Helper()
	awaitStatus(s, name, fmt.Sprintf("note %s of %q", reason, object), func(status kubegreen.SleepInfoStatus) bool {
		for _, note := range status.Notes {
			if note.Object == object && note.Reason == string(reason) {
				message = note.Message
				return true
			}
		}
		return false
	})
	return message
}
