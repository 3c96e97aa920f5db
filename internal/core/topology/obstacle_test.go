package topology_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

var (
	store    = ref(model.KindStatefulSet, "store")
	storePod = ref(model.KindPod, "store-0")
)

func secondsAgo(n int) time.Time { return epoch.Add(-time.Duration(n) * time.Second) }

func storeWith(desired, ready int) topology.Event {
	return topology.WorkloadSeen{Workload: model.Workload{Ref: store, Desired: desired, ReadyPods: ready}}
}

func storePodOf(age int, change func(*model.Pod)) topology.Event {
	p := &model.Pod{Ref: storePod, Owner: store, Node: "node-1", Created: secondsAgo(age), Claims: []string{"data"}, Timers: model.PodTimers{Since: secondsAgo(age)}}
	if change != nil {
		change(p)
	}
	return topology.PodSeen{Pod: p}
}

func serving(p *model.Pod) { p.Ready, p.Sandboxed, p.Timers.BeenReady = true, true, true }

func warned(about model.Ref, topic topology.Topic, summary string, first, last int) topology.WarningSeen {
	return topology.WarningSeen{
		UID: summary, About: about, Topic: topic, First: secondsAgo(first), Last: secondsAgo(last), Count: 1,
		Obstacle: model.Obstacle{Cause: v1alpha1.CauseConfig, Summary: summary, Words: []string{summary}},
	}
}

// obstacleIn gives the summary and the culprit of the first obstacle in a Snapshot.
func obstacleIn(s *model.Snapshot) string {
	for _, p := range s.Patients {
		o := p.Obstacle
		if o == nil && len(p.Pods) > 0 {
			o = p.Pods[0].Obstacle
		}
		switch {
		case o != nil && o.Culprit.Name != "":
			return o.Summary + " " + o.Culprit.Name
		case o != nil:
			return o.Summary
		}
	}
	return ""
}

type obstacleCases map[string]struct {
	events []topology.Event
	want   string
}

func (cases obstacleCases) check(t *testing.T) {
	t.Helper()
	for name, c := range cases {
		for range 2 {
			if got := obstacleIn(graphOf(slices.Clone(c.events)...).Snapshot(epoch)); got != c.want {
				t.Errorf("%s: %q, not %q", name, got, c.want)
			}
			slices.Reverse(c.events)
		}
	}
}

func TestAWarningCountsOnlyWhileItsFaultLasts(t *testing.T) {
	with := func(change func(*model.Pod), events ...topology.Event) []topology.Event {
		return append(events, storeWith(1, 0), storePodOf(900, change))
	}
	mount := func(first, last int) topology.WarningSeen {
		return warned(storePod, topology.Mount, "mount", first, last)
	}
	throttled, namesake, vague, attach := mount(800, 300), mount(60, 1), warned(storePod, topology.Mount, "vague", 90, 0), warned(storePod, topology.Attachment, "attach", 70, 70)
	throttled.Count, namesake.About.UID, vague.Obstacle.Passing, attach.Volume = 25, "earlier", true, "pv"
	wedgedSince := func(started int) func(*model.Pod) {
		return func(p *model.Pod) {
			p.Sandboxed, p.Timers.BeenReady = true, true
			p.Containers = []model.Container{{Running: true, Run: 1, Timers: model.ContainerTimers{Started: secondsAgo(started)}}}
		}
	}
	obstacleCases{
		"repeated":                   {with(nil, mount(60, 1)), "mount"},
		"a stumble":                  {with(nil, mount(3, 1)), ""},
		"no longer repeated":         {with(nil, mount(100, 80)), ""},
		"held back by its reporter":  {with(nil, throttled), "mount"},
		"about a pod of its name":    {with(nil, namesake), ""},
		"got past":                   {with(func(p *model.Pod) { p.Sandboxed = true }, mount(60, 1)), ""},
		"beside a vaguer one":        {with(nil, vague, mount(60, 1)), "mount"},
		"an attachment, told once":   {with(nil, attach, topology.ClaimSeen{Claim: ref(model.KindClaim, "data"), Volume: "pv"}), "attach data"},
		"an attachment, just now":    {with(nil, warned(storePod, topology.Attachment, "attach", 9, 9)), ""},
		"a source lost while it ran": {with(wedgedSince(800), mount(200, 200)), "mount"},
		"a source that came in time": {with(wedgedSince(100), mount(260, 200)), ""},
	}.check(t)
}

func TestARefusalCountsUntilAPodIsCreated(t *testing.T) {
	refused, rollout := warned(store, topology.Creation, "refused", 90, 30), ref(model.KindRollout, "canary")
	conditioned := topology.WorkloadSeen{Workload: model.Workload{Ref: web, Desired: 1, ReadyPods: 1, Number: 1, Obstacle: &model.Obstacle{Summary: "condition"}}}
	refusedReplicaSet := warned(ref(model.KindReplicaSet, "rs"), topology.Creation, "refused", 9, 1)
	obstacleCases{
		"with no pod":          {[]topology.Event{storeWith(1, 0), refused}, "refused"},
		"with an older pod":    {[]topology.Event{storeWith(2, 1), refused, storePodOf(100, serving)}, "refused"},
		"with a newer pod":     {[]topology.Event{storeWith(2, 0), refused, storePodOf(30, nil)}, ""},
		"scaled down since":    {[]topology.Event{storeWith(1, 1), refused, storePodOf(100, serving)}, ""},
		"a newer pod, leaving": {[]topology.Event{storeWith(1, 0), refused, topology.PodEnded{Namespace: "shop", Owner: "store", Created: secondsAgo(20)}}, ""},
		"for another reason":   {[]topology.Event{storeWith(1, 0), refused, warned(store, topology.Creation, "later", 9, 1)}, "later"},
		"long ago":             {[]topology.Event{storeWith(1, 0), warned(store, topology.Creation, "refused", 3000, 2000)}, ""},

		"a Deployment that has its pods":   {[]topology.Event{conditioned}, "condition"},
		"a Deployment, for a newer reason": {[]topology.Event{conditioned, replicaSet("rs", web, 1), refusedReplicaSet}, "refused"},
		"a Deployment with no condition":   {[]topology.Event{deployment(web, 1, 0), replicaSet("rs", web, 1), refusedReplicaSet}, ""},
		"a Rollout": {[]topology.Event{
			topology.WorkloadSeen{Workload: model.Workload{Ref: rollout, Desired: 1, ReadyPods: 1, Latest: "rs"}}, replicaSet("rs", rollout, 0), refusedReplicaSet,
		}, "refused"},
	}.check(t)
}

func TestDismissalsCountUntilAPodLasts(t *testing.T) {
	dismissed := func(cause v1alpha1.Cause, life int, ends []int, more ...topology.Event) []topology.Event {
		for _, end := range ends {
			more = append(more, topology.PodEnded{
				Namespace: "shop", Owner: "store", UID: fmt.Sprint(end), Created: secondsAgo(end + life), At: secondsAgo(end),
				Dismissal: &model.Obstacle{Cause: cause, Summary: "dismissed"},
			})
		}
		return more
	}
	const rejected, evicted = v1alpha1.CauseUnschedulable, v1alpha1.CauseConfig
	obstacleCases{
		"rejected thrice":         {dismissed(rejected, 0, []int{900, 600, 300}, storeWith(1, 0)), "dismissed"},
		"rejected twice":          {dismissed(rejected, 0, []int{9, 5}, storeWith(1, 0)), ""},
		"rejected, then taken":    {dismissed(rejected, 0, []int{9, 7, 5}, storeWith(1, 1), storePodOf(4, serving)), ""},
		"evicted in one wave":     {dismissed(evicted, 900, []int{90, 60, 30}, storeWith(1, 0)), ""},
		"evicted in turn":         {dismissed(evicted, 60, []int{150, 90, 30}, storeWith(1, 1), storePodOf(30, serving)), "dismissed"},
		"evicted, then outlived":  {dismissed(evicted, 60, []int{420, 360, 300}, storeWith(1, 1), storePodOf(300, serving)), ""},
		"evicted, and not wanted": {dismissed(evicted, 60, []int{220, 160, 100}, storeWith(1, 1), storePodOf(900, serving)), ""},
	}.check(t)
}

func TestAClaimIsBlamedOnlyWhereThePodWaitsForIt(t *testing.T) {
	data := ref(model.KindClaim, "data")
	with := func(age int, awaits model.Awaited, selected bool, events ...topology.Event) []topology.Event {
		return append(events, storeWith(1, 0),
			storePodOf(age, func(p *model.Pod) { p.Node, p.Obstacle = "", &model.Obstacle{Summary: "own", Awaits: awaits} }),
			topology.ClaimSeen{Claim: data, Selected: selected, Unbound: &model.Obstacle{Summary: "unbound", Culprit: data.Subject, Passing: true}})
	}
	obstacleCases{
		"blamed by the scheduler":   {with(60, model.AwaitsClaim, false), "unbound data"},
		"within its time":           {with(20, model.AwaitsClaim, false), ""},
		"failing":                   {with(5, model.AwaitsClaim, false, warned(data, topology.Provision, "no class", 5, 5)), "no class data"},
		"beside a lack of CPU":      {with(60, "", false), "own"},
		"with no scheduler":         {with(60, model.AwaitsScheduler, false), "own"},
		"with a node chosen for it": {with(60, model.AwaitsScheduler, true), "unbound data"},
	}.check(t)
}

func TestAFailedPullKeepsItsWordsAndBlamesASecretOnlyIfTurnedAway(t *testing.T) {
	pulling := func(awaits model.Awaited) topology.Event {
		return storePodOf(60, func(p *model.Pod) { p.Obstacle = &model.Obstacle{Summary: string(awaits), Awaits: awaits} })
	}
	g := graphOf(storeWith(1, 0), warned(storePod, topology.PullSecret, "secret", 9, 9))
	for _, step := range []struct {
		awaits model.Awaited
		want   string
	}{{model.AwaitsImage, "Image"}, {model.AwaitsNextPull, "Image"}, {model.AwaitsCredentials, "secret"}, {model.AwaitsNextPull, "secret"}} {
		g.Apply(pulling(step.awaits), epoch)
		if got := obstacleIn(g.Snapshot(epoch)); got != step.want {
			t.Errorf("%s: %s, not %s", step.awaits, got, step.want)
		}
	}
}

func TestWhatTheFirstWarningsToldOutlastsTheirThrottling(t *testing.T) {
	unreadyFor := func(n int) func(*model.Pod) {
		return func(p *model.Pod) { p.Sandboxed, p.Timers.BeenReady, p.Timers.Since = true, true, secondsAgo(n) }
	}
	gone := warned(storePod, topology.Mount, "gone", 2000, 1900)
	obstacleCases{
		"unready ever since":  {[]topology.Event{storeWith(1, 0), storePodOf(9000, unreadyFor(1950)), gone}, "gone"},
		"Ready long after it": {[]topology.Event{storeWith(1, 0), storePodOf(9000, unreadyFor(60)), gone}, ""},
	}.check(t)
}

func TestPodsThatWereEachEvictedOnceAreNoObstacle(t *testing.T) {
	events := []topology.Event{storeWith(1, 1), storePodOf(100, serving)}
	for i, age := range []int{360, 240, 120} {
		name := fmt.Sprint("store-", i)
		events = append(events, topology.PodEnded{
			Namespace: store.Namespace, Owner: store.Name, Name: name, UID: name, At: secondsAgo(age), Dismissal: &model.Obstacle{Summary: "evicted"},
		})
	}
	obstacleCases{"all Ready": {events, ""}}.check(t)
}

func TestAPodThatDoesNotGoIsTheCulpritUntilItHas(t *testing.T) {
	leaving := func(overdue int) topology.Event {
		return topology.PodEnded{Namespace: store.Namespace, Owner: store.Name, UID: "a", Lingering: &model.Obstacle{Summary: "stuck", Since: secondsAgo(overdue)}}
	}
	obstacleCases{
		"for hours":          {[]topology.Event{storeWith(1, 0), leaving(9000)}, "stuck"},
		"for a moment":       {[]topology.Event{storeWith(1, 0), leaving(5)}, ""},
		"with a replacement": {[]topology.Event{storeWith(1, 1), leaving(9000), storePodOf(100, serving)}, ""},
		"gone at last":       {[]topology.Event{storeWith(1, 0), topology.Several{leaving(9000), topology.PodRemoved{Namespace: store.Namespace, Owner: store.Name, UID: "a"}}}, ""},
	}.check(t)
}

func TestAColdStartDatesAShortfallFromTheLastWrite(t *testing.T) {
	short := topology.WorkloadSeen{Workload: model.Workload{Ref: store, Desired: 1, Written: secondsAgo(9000)}}
	if since := graphOf(short).Snapshot(epoch).Patients[0].ShortSince; !since.Equal(secondsAgo(9000)) {
		t.Errorf("it is short since %v", since)
	}
}
