//go:build e2e

package e2e_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

func TestNoRepairBeginsWhileEtcdIsStopped(t *testing.T) {
	const stopped = 30 * time.Second
	s := suite.Begin(t)
	s.EnforceEverywhere()
	defer s.Leave()
	web := s.OneOnEach("web", nodes)
	pods := s.Ready(web, len(nodes), steady)
	s.Must(web.Wedge(pods[0]))
	due := s.Reason("deployment-web", model.ReasonNotSickYet).NextAt.Time
	time.Sleep(time.Until(due.Add(-stopped / 2)))

	froze := time.Now()
	s.Must(s.FreezeEtcd())
	thaw := time.AfterFunc(stopped, func() { _ = s.ThawEtcd() }) // if that fails, so does every wait below
	defer func() { thaw.Stop(); s.Must(s.ThawEtcd()) }()
	sickFrom, sickUntil := sickness(s)
	s.Ready(web, len(nodes), 0)
	thawed, healed := froze.Add(stopped), time.Now()

	eviction := s.Removed(1)[0]
	if asked := s.Calls(audit.Entry.RemovesPod); len(asked) != 1 || eviction.Time.Before(thawed) || eviction.Time.Before(sickUntil) {
		t.Errorf("etcd ran again at %s and was sick until %s, and Suture asked for:\n%s", thawed, sickUntil, asked)
	}
	t.Logf("measured: read-only %.1f s after etcd stopped; well %.1f s, evicted %.1f s and Ready %.1f s after it ran again",
		sickFrom.Sub(froze).Seconds(), sickUntil.Sub(thawed).Seconds(), eviction.Time.Sub(thawed).Seconds(), healed.Sub(thawed).Seconds())
	s.Record("deployment-web", func(h *v1alpha1.WorkloadHealth) bool { return h.Status.Phase == v1alpha1.Healthy })
	s.Removed(1)
	log, err := s.Audit()
	s.Must(err)
	if blame := log.Writes(stage.User, froze).Where(func(e audit.Entry) bool { return e.Resource == "nodes" || e.Resource == "nodehealths" }); len(blame) > 0 {
		t.Errorf("Suture wrote of nodes:\n%s", blame)
	}
	s.Show("journal", "web")
}

// sickness waits out a spell in which the replica finds the control plane sick, and gives the first and last sight of it.
func sickness(s *story.Story) (from, until time.Time) {
	s.T.Helper()
	s.Until("the control plane to be found sick, and then well", func() bool {
		asked := time.Now()
		if s.Metric("suture_control_plane_sick") == 0 {
			return !from.IsZero()
		}
		if until = asked; from.IsZero() {
			from = asked
		}
		return false
	})
	return from, until
}
