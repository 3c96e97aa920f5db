//go:build e2e

package sleep_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

const (
	benchTeams, benchEach = 100, 10
	// benchNodes, with the suite's own, have room for a pod of each workload.
	benchNodes = 9
	// A pod is wedged at each of so many steps from when the wake is due.
	benchRepairs, benchStep = 5, 2 * time.Second
	teamPrefix              = "bench-team-"
)

// BenchmarkAThousandWorkloadsWake has 100 namespaces of ten Deployments, each of one pod, wake at one minute of the real clock.
// Repairs are timed then, on a calm cluster, and while the benchmark itself scales the same Deployments up, which shows what
// the start of their pods costs whoever asks for it. It makes its own trial, so -benchtime=1x is the way to run it.
func BenchmarkAThousandWorkloadsWake(b *testing.B) {
	s := suite.Begin(b)
	s.Patience = 5 * time.Minute
	began := time.Now()
	reached := func(step string) { b.Logf("%s after %s", step, model.Span(time.Since(began))) }
	s.Policy("mode: Enforce, thresholds: {unreadyFor: 3s, steadyAfter: 3s}")
	calm, scaled, busy := patients(s, "calm"), patients(s, "scaled"), patients(s, "busy")
	teams, apps := fillTeams(s)
	scaledTimes := scaleUp(s, apps, scaled)
	reached("all pods are Ready")
	for _, team := range teams {
		schedule(team, nights, kubegreen.Asleep, "")
	}
	awaitPods(s, 0)
	for _, team := range teams {
		await(team, nights, model.ReasonAsleep)
	}
	reached("all is asleep")

	due := time.Now().Add(time.Minute + 35*time.Second).Truncate(time.Minute)
	for _, team := range teams {
		sleepInfo(team, nights, daily(due.Add(-time.Hour), due))
	}
	calmTimes := repairTimes(s, calm, due.Add(-25*time.Second))
	busyTimes := repairTimes(s, busy, due)
	reached("the wedged pods are evicted")
	awaitPods(s, benchTeams*benchEach)
	up := time.Since(due)
	for _, team := range teams {
		await(team, nights, model.ReasonAwake)
	}

	b.ReportMetric(0, "ns/op") // which hides it
	b.ReportMetric(up.Seconds(), "all-ready-s")
	b.Logf("from a fault to its eviction, when calm: %v; in a plain scale-up: %v; in the wake: %v", calmTimes, scaledTimes, busyTimes)
	for name, times := range map[string][]time.Duration{"calm": calmTimes, "scale-up": scaledTimes, "wake": busyTimes} {
		b.ReportMetric(slices.Sorted(slices.Values(times))[len(times)/2].Seconds(), "repair-"+name+"-median-s")
		b.ReportMetric(slices.Max(times).Seconds(), "repair-"+name+"-worst-s")
	}
	reportWrites(b, s, due)
}

func patients(s *story.Story, prefix string) (all []story.App) {
	for i := range benchRepairs {
		all = append(all, s.Deployment(fmt.Sprint(prefix, "-", i), 2))
		s.Launch(all[i], 2, 0)
	}
	return all
}

func fillTeams(s *story.Story) (teams []*story.Story, apps []story.App) {
	for i := range benchNodes {
		s.Must(s.AddNode(s.Context(), fmt.Sprint("bench-", i), nil))
	}
	for i := range benchTeams {
		team := s.In(fmt.Sprint(teamPrefix, i))
		s.Must(s.EnsureNamespace(s.Context(), team.Namespace))
		for j := range benchEach {
			a := team.Deployment(fmt.Sprint("app-", j), 0)
			s.Must(s.Client().Create(s.Context(), a.Object))
			apps = append(apps, a)
		}
		teams = append(teams, team)
	}
	return teams, apps
}

// scaleUp gives each app a pod, with as many calls in flight as sleep may have, and times some repairs meanwhile.
func scaleUp(s *story.Story, apps, patients []story.App) []time.Duration {
	var calls errgroup.Group
	for share := range slices.Chunk(apps, len(apps)/kube.SleepLane.InFlight+1) {
		calls.Go(func() error {
			for _, a := range share {
				if err := a.Scale(s.Context(), 1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	times := repairTimes(s, patients, time.Now())
	s.Must(calls.Wait())
	awaitPods(s, benchTeams*benchEach)
	return times
}

// awaitPods waits until the teams have so many pods, all Ready. It asks seldom, as it shares the cores with what is measured.
func awaitPods(s *story.Story, n int32) {
	s.T.Helper()
	s.Until(fmt.Sprint(n, " pods"), func() bool {
		time.Sleep(time.Second)
		var list appsv1.DeploymentList
		s.Must(s.Client().List(s.Context(), &list))
		var all, ready int32
		for _, d := range list.Items {
			if strings.HasPrefix(d.Namespace, teamPrefix) {
				all, ready = all+d.Status.Replicas, ready+d.Status.ReadyReplicas
			}
		}
		return all == n && ready == n
	})
	s.Until("the last pods to leave", func() bool {
		var list corev1.PodList
		s.Must(s.Client().List(s.Context(), &list))
		return !slices.ContainsFunc(list.Items, func(p corev1.Pod) bool { return p.DeletionTimestamp != nil })
	})
}

// repairTimes wedges a pod of each workload, a step apart, and gives how long each then lasted.
func repairTimes(s *story.Story, workloads []story.App, from time.Time) (times []time.Duration) {
	var pods []*corev1.Pod
	var wedged []time.Time
	for _, w := range workloads {
		pods = append(pods, s.Ready(w, 2, 0)[0])
	}
	for i, w := range workloads {
		time.Sleep(time.Until(from.Add(time.Duration(i) * benchStep)))
		wedged = append(wedged, time.Now())
		s.Must(w.Wedge(pods[i]))
	}
	for i, w := range workloads {
		_, err := w.Await(s.Context(), "the wedged pod to go", func(now []*corev1.Pod) bool {
			return !slices.ContainsFunc(now, func(p *corev1.Pod) bool { return p.UID == pods[i].UID })
		})
		s.Must(err)
	}
	s.Until("the evictions to be in the audit log", func() bool {
		times = nil
		for _, e := range s.Evictions() {
			if i := slices.IndexFunc(pods, func(p *corev1.Pod) bool { return p.Name == e.Name }); i >= 0 {
				times = append(times, e.Finished.Sub(wedged[i]).Round(10*time.Millisecond))
			}
		}
		return len(times) == len(pods)
	})
	return times
}

// reportWrites fails only if an object was not woken exactly once.
func reportWrites(b *testing.B, s *story.Story, due time.Time) {
	b.Helper()
	log, err := s.Audit()
	s.Must(err)
	log = log.Where(func(e audit.Entry) bool { return e.Time.After(due) })
	writes := log.Writes(stage.User, due).Where(func(e audit.Entry) bool { return strings.HasPrefix(e.Namespace, teamPrefix) })
	lane := writes.Where(func(e audit.Entry) bool { return e.Resource == "deployments" || strings.HasPrefix(e.Resource, "sleep") })
	wakes := lane.Where(func(e audit.Entry) bool { return e.Resource == "deployments" && e.Succeeded() && !e.DryRun })
	if len(wakes) != benchTeams*benchEach {
		b.Fatalf("there were %d writes to Deployments", len(wakes))
	}
	slices.SortFunc(lane, func(x, y audit.Entry) int { return x.Time.Compare(y.Time) })
	last, peak := wakes[len(wakes)-1].Finished, 0
	for i, e := range lane {
		peak = max(peak, len(lane[i:].Where(func(next audit.Entry) bool { return next.Time.Sub(e.Time) < time.Second })))
	}
	meanwhile := lane.Where(func(e audit.Entry) bool { return e.Time.Before(last) })
	throttled := log.Where(func(e audit.Entry) bool { return e.Code == http.StatusTooManyRequests })

	b.Logf("%d writes in the lane and %d others; the lane allows %+v; these calls got a 429:\n%s", len(lane), len(writes)-len(lane), kube.SleepLane, throttled)
	b.ReportMetric(wakes[0].Finished.Sub(due).Seconds(), "first-restored-s")
	b.ReportMetric(last.Sub(due).Seconds(), "last-restored-s")
	b.ReportMetric(float64(peak), "peak-writes/s")
	b.ReportMetric(float64(len(meanwhile))/last.Sub(lane[0].Time).Seconds(), "mean-writes/s")
	b.ReportMetric(float64(len(throttled)), "429s")
}
