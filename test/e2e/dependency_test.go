//go:build e2e

package e2e_test

import (
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/test/story"
)

func TestClientsAreReleasedWhenTheirDatabaseReturnsAfterSixMinutes(t *testing.T) {
	for name, naming := range map[string]story.Adjust{"declared": story.Declaring("db"), "in a ConfigMap": story.WithEnvFrom("settings")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := suite.Begin(t)
			s.Policy("mode: Enforce")
			s.Kubectl("create", "configmap", "settings", "--from-literal=DATABASE_URL=postgres://app:pw@db:5432/orders")
			db := s.Server("db")
			clients := s.Clients("client", 6, s.Needing(db, app.Exits), naming)
			s.AllReady(clients, steady)

			s.Must(db.Scale(s.Context(), 0))
			time.Sleep(6 * time.Minute)
			for _, client := range clients {
				s.Blames(client, v1alpha1.CauseDependency, "db")
			}
			t.Log("\n" + s.CLI("diagnose"))
			s.Removed(0)

			s.Must(db.Scale(s.Context(), 1))
			s.Must(db.AwaitServing(s.Context(), true))
			returned := time.Now()
			s.AllReady(clients, 0)
			t.Logf("measured: all Ready %.1f s after its return, with %d evictions", time.Since(returned).Seconds(), len(s.Evictions()))
			s.Healed(clients)
			s.Leave()
		})
	}
}

func TestClientsThatNameTheirDatabaseNowhereShareACanary(t *testing.T) {
	s := suite.Begin(t)
	s.Policy("mode: Enforce")
	db := s.Server("db", story.Unprobed)
	clients := s.Clients("client", 6, s.Needing(db, app.Exits))
	s.AllReady(clients, steady)

	s.Must(db.Scale(s.Context(), 0))
	s.Must(db.SlowStart(40 * time.Second))
	time.Sleep(2 * time.Minute)
	outage := s.Outage(len(clients))
	t.Log("\n" + s.CLI("diagnose"))

	s.Must(db.Scale(s.Context(), 1))
	s.Must(db.AwaitServing(s.Context(), true))
	serving, before := time.Now(), s.Evictions()
	if len(before) > 4 {
		t.Errorf("the evictions before it served are:\n%s", before)
	}
	s.AllReady(clients, 0)
	t.Logf("measured: %d evictions before it served; all Ready %.1f s after, with %d more", len(before), time.Since(serving).Seconds(), len(s.Evictions())-len(before))
	s.Healed(clients)
	t.Log("\n" + s.CLI("journal", outage.Name) + s.CLI("graph"))
	s.Leave()
}
