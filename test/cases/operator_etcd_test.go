package cases_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// The stop is short, so that as a rule the replica keeps its Lease and its window, and sickness alone holds it back.
func TestWhileEtcdIsStoppedNothingIsRepairedOrRecorded(t *testing.T) {
	s, web, pods := aloneWithWeb(t)
	frozen := betweenIntentAndEviction(s, func() {
		if err := s.FreezeEtcd(); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { s.Must(s.ThawEtcd()) })
	s.Must(web.Wedge(pods[0]))
	story.Await(s, "the stop", frozen)
	awaitSick(s, "1")
	stopped := time.Now()

	s.Must(web.Wedge(pods[1])) // the news of it arrives with etcd's return, while Suture is still read-only
	s.Must(s.ThawEtcd())

	awaitSick(s, "0")
	s.Journal("deployment-web", 1, model.Healed)
	s.Removed(2)
	if tries := s.Calls(audit.Entry.RemovesPod); len(tries) != 2 {
		t.Errorf("two pods took these calls:\n%s", tries)
	}
	readOnly(s, stopped, wellAgain(s, stopped))
}

// readOnly checks that Suture wrote nothing between two times but its Lease, and the end of the attempt that it had called off.
func readOnly(s *story.Story, from, until time.Time) {
	s.T.Helper()
	log, err := s.Audit()
	s.Must(err)
	writes := log.Writes(stage.User, from).Where(func(e audit.Entry) bool { return e.Resource != "leases" && e.Time.Before(until) })
	journalled := writes.Where(func(e audit.Entry) bool {
		return e.Namespace == s.Namespace && e.Resource == "workloadhealths" && e.Subresource == ""
	})
	if len(writes) > min(1, len(journalled)) {
		s.T.Errorf("it was read-only until %v, and made:\n%s", until, writes)
	}
}

func awaitSick(s *story.Story, value string) {
	s.T.Helper()
	s.Until("suture_control_plane_sick to be "+value, func() bool {
		metrics, err := s.Replica.Metrics(s.Context())
		s.Must(err)
		return strings.Contains(metrics, "\nsuture_control_plane_sick "+value+"\n")
	})
}

var wellLine = regexp.MustCompile(`time=(\S+) .*the control plane is well again`)

// wellAgain gives a time before which the replica was still read-only, by the first return that it has logged since a time.
func wellAgain(s *story.Story, since time.Time) time.Time {
	s.T.Helper()
	const logLag = 500 * time.Millisecond // a write may overtake the line
	for _, match := range wellLine.FindAllStringSubmatch(s.Replica.Log(), -1) {
		at, err := time.Parse(time.RFC3339, match[1])
		if s.Must(err); at.After(since) {
			return at.Add(-logLag)
		}
	}
	s.T.Fatal("the log does not say that the control plane is well again")
	return time.Time{}
}
