package topology

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

const (
	// A ConfigMap is read again at these intervals while its workload ails; one that was not there, sooner.
	rereadAfter, recheckAfter = time.Minute, 5 * time.Second
	// probeLasts is how long an answer stands once the probes have stopped.
	probeLasts = 15 * time.Second
)

// answers are to the Questions of earlier Snapshots.
type answers struct {
	configMaps map[model.Subject]reading
	addresses  map[string]*address
}

type reading struct {
	ConfigMapRead
	at time.Time
}

type address struct {
	gauge
	words string
	at    time.Time
}

func (a answers) probed(e AddressProbed, now time.Time) (urgent bool) {
	if a.addresses[e.Address] == nil {
		a.addresses[e.Address] = &address{}
	}
	known, state := a.addresses[e.Address], model.Down
	if e.Up {
		state = model.Up
	}
	known.words, known.at = e.Words, now
	return known.observe(state, uint64(crc32.ChecksumIEEE([]byte(e.Resolved))), now)
}

// expireAnswers forgets what nobody has asked about for a while.
func (g *Graph) expireAnswers(now time.Time) {
	maps.DeleteFunc(g.answers.addresses, func(_ string, known *address) bool { return now.Sub(known.at) > probeLasts })
	for subject, r := range g.answers.configMaps {
		if now.Sub(r.at) > 2*rereadAfter {
			delete(g.answers.configMaps, subject)
			g.outdateMentions(subject.Namespace)
		}
	}
}

func (g *Graph) firstSeen(dependency model.Subject) time.Time {
	if s := g.service(dependency); s != nil {
		return s.First
	}
	return cmp.Or(g.answers.addresses[dependency.Name], &address{}).First
}

// troubled is true of a workload for which Suture keeps reading and probing.
func (w *wiring) troubled() bool {
	return w.ailing || w.patient.Record.Status.Cause == v1alpha1.CauseDependency
}

func (w *wiring) address(subject model.Subject) model.Dependency {
	if w.troubled() {
		w.asked[subject] = true
	}
	known := w.answers.addresses[subject.Name]
	if known == nil {
		w.await(subject)
		return model.Dependency{Subject: subject, State: model.Unprobed}
	}
	d := known.describe(subject)
	d.Words = known.words
	return d
}

func (w *wiring) await(subject model.Subject) {
	if w.ailing {
		w.Awaiting = cmp.Or(w.Awaiting, subject)
	}
}

func (w *wiring) configMap(name string) depend.ConfigMap {
	return w.answers.configMaps[model.Subject{Kind: model.KindConfigMap, Namespace: w.patient.Namespace, Name: name}].Hosts
}

// checkConfigMap asks for a ConfigMap that is due to be read, and notes one that could not be.
func (w *wiring) checkConfigMap(subject model.Subject) {
	r, read := w.answers.configMaps[subject]
	age := w.now.Sub(r.at)
	if (w.troubled() || w.wanted[w.patient.Subject]) && (age >= rereadAfter || (age >= recheckAfter && r.Result != Found && r.Result != Forbidden)) {
		w.asked[subject] = true
	}
	switch {
	case !read:
		w.await(subject)
	case r.Result == Missing && w.template.Wiring.Requires(subject.Name):
		w.lack(subject)
	case r.Result == Forbidden || r.Result == Failed:
		w.Unread = append(w.Unread, subject.Short())
	}
}

// lack marks the unready pods whose ConfigMap has been deleted since they started. The kubelet says nothing until it must start one.
func (w *wiring) lack(configMap model.Subject) {
	for i := range w.patient.Pods {
		if p := &w.patient.Pods[i]; !p.Ready && p.Timers.BeenReady && p.Obstacle == nil && p.Revision == w.patient.Latest {
			w.amend(w.patient, i).Obstacle = &model.Obstacle{
				Cause: v1alpha1.CauseConfig, Culprit: configMap, Summary: fmt.Sprintf("ConfigMap %s does not exist, so a new pod could not start.", configMap.Name),
				Words:  []string{fmt.Sprintf("configmaps %q not found", configMap.Name)},
				Advice: "Create the ConfigMap again, or take it out of the pod's env.",
			}
		}
	}
}
