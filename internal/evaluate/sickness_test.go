package evaluate_test

import (
	"slices"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

type fault int

const (
	well fault = iota
	// wedged is the only one that a new pod cures.
	wedged
	looping
	misconfigured
	unschedulable
)

type sickApp struct {
	app
	pods           []*pod
	revision, made int
	changed        bool
}

// strikes each make some pods sick, from among a database and its nine clients.
var strikes = []func(c *cluster, database app){
	func(c *cluster, database app) { c.afflict(database+3, 1, wedged) },
	func(c *cluster, database app) { c.afflict(database+1, 1, looping) },
	func(c *cluster, database app) { c.release(database+5, looping) },
	func(c *cluster, database app) { c.afflict(database+2, 2, misconfigured) },
	func(c *cluster, database app) { c.afflict(database+9, 1, looping) },
	func(c *cluster, database app) { c.release(database+7, unschedulable) },
	func(c *cluster, database app) { c.afflict(database+6, 2, looping) },
	func(c *cluster, database app) {
		c.afflict(database, databaseReplicaCount, misconfigured)
		for _, client := range []app{database + 4, database + 6, database + 8} {
			c.afflict(client, client.replicas(), looping)
		}
	},
}

func (c *cluster) sickPods() (n int) {
	for _, a := range c.sick {
		n += len(a.pods) - a.ready()
	}
	return n
}

func (a *sickApp) ready() (n int) {
	for _, p := range a.pods {
		if p.fault == well {
			n++
		}
	}
	return n
}

// sicken strikes here and there until so many pods are sick, and gives a fault to one node for each 300 of them.
func (c *cluster) sicken(pods int) {
	const stride = 1009 // a prime, so that each database has its turn
	databases := c.apps / appsPerDatabase
	for ; c.sickPods() < pods; c.struck++ {
		strikes[(c.struck+c.struck/databases*3)%len(strikes)](c, app(c.struck*stride%databases*appsPerDatabase))
	}
	for len(c.tainted) < (pods+299)/300 {
		n := len(c.tainted) * stride % c.nodes
		c.tainted[n] = false
		c.view.Apply(topology.NodeSeen{Node: c.node(n)})
	}
}

func (c *cluster) admit(a app) *sickApp {
	i := slices.IndexFunc(c.sick, func(s *sickApp) bool { return s.app == a })
	if i < 0 {
		i, c.sick = len(c.sick), append(c.sick, &sickApp{app: a, pods: c.podsOf(a), revision: 1})
	}
	c.sick[i].changed = true
	return c.sick[i]
}

func (c *cluster) afflict(a app, pods int, f fault) {
	for _, p := range c.admit(a).pods[:pods] {
		p.fault, p.turned = f, c.now.UTC()
		c.view.Apply(topology.PodSeen{Pod: p.seen()})
	}
}

// release begins a rollout whose first pod has a fault.
func (c *cluster) release(a app, f fault) {
	s := c.admit(a)
	s.revision++
	c.view.Apply(a.replicaSet(s.revision))
	s.pods = append(s.pods, c.newPod(s, &pod{revision: s.revision, ordinal: len(s.pods), fault: f}))
}

func (c *cluster) newPod(a *sickApp, like *pod) *pod {
	a.made, a.changed = a.made+1, true
	p := &pod{app: a.app, revision: like.revision, ordinal: like.ordinal + a.made*databaseReplicaCount*podsPerRound, created: c.now.UTC(), turned: c.now.UTC(), node: -1}
	if like.fault != wedged {
		p.fault = like.fault
	}
	if p.fault != unschedulable {
		p.node = (int(a.app)*31 + p.ordinal) % c.nodes
	}
	c.view.Apply(topology.PodSeen{Pod: p.seen()})
	return p
}

func (c *cluster) find(uid string) (*sickApp, int) {
	for _, a := range c.sick {
		if i := slices.IndexFunc(a.pods, func(p *pod) bool { return p.ref().UID == uid }); i >= 0 {
			return a, i
		}
	}
	return nil, 0
}

// pass moves time on, with all that the watches and the scrapes would bring.
func (c *cluster) pass(d time.Duration) {
	c.now = c.now.Add(d)
	c.beat(d)
	for _, a := range c.sick {
		for _, p := range a.pods {
			if backOff := min(5*time.Second<<min(p.crashes, 8), 5*time.Minute); p.fault == looping && c.now.Sub(p.crashed) >= backOff {
				p.crashes, p.crashed = p.crashes+1, c.now.UTC()
				c.view.Apply(topology.PodSeen{Pod: p.seen()})
			}
		}
		if a.changed {
			c.view.Apply(topology.Several{c.workload(a.app, a.revision, a.ready()), a.slice(a.pods)})
		}
		a.changed = false
	}
	for _, name := range c.view.TakeConfigMaps() {
		hosts := depend.ScanConfigMap(name.Namespace, map[string]string{"CACHE_HOST": "cache", "WORKERS": "4", "LOG_FORMAT": "json"})
		c.view.Apply(topology.ConfigMapRead{ConfigMap: name, Result: topology.Found, Hosts: hosts})
	}
}

func (p *pod) showFault(out *model.Pod) {
	if p.fault == well {
		return
	}
	main := &out.Containers[0]
	out.Ready, out.Trouble, main.Ready = false, "ContainersNotReady: containers with unready status: [app]", false
	out.Timers.BeenReady, main.Running, main.Timers.BeenReady = p.turned.After(p.created), p.fault == wedged, p.fault == wedged
	switch p.fault {
	case looping:
		main.Run = p.crashes + 1
		main.LastExit = &model.Exit{Run: main.Run, Code: 1, Reason: "Error", Started: model.Later(p.turned, p.crashed).Add(-time.Second), Finished: model.Later(p.turned, p.crashed)}
	case misconfigured:
		main.Waiting = `CreateContainerConfigError: secret "credentials" not found`
		out.Obstacle = &model.Obstacle{
			Cause: v1alpha1.CauseConfig, Culprit: model.Subject{Kind: model.KindSecret, Namespace: out.Namespace, Name: "credentials"},
			Summary: "Secret credentials does not exist.", Words: []string{main.Waiting}, Advice: "Create the Secret, or take it out of the pod.",
		}
	case unschedulable:
		out.Node, out.Pending, out.Sandboxed, out.Timers.Scheduled = "", true, false, time.Time{}
		out.Trouble = "Unschedulable: no node has enough memory"
		out.Obstacle = &model.Obstacle{Cause: v1alpha1.CauseUnschedulable, Summary: "No node takes it.", Words: []string{out.Trouble}, Advice: "Add a node, or ask for less."}
	}
}
