package watch

import (
	"context"
	"errors"
	"maps"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/translate"
)

// Healing does without these, as an install may lack their CRDs or the leave to read them.
var (
	runbooks = newSource(kube.Runbooks, addOn, &v1alpha1.Runbook{}, &v1alpha1.RunbookList{}, runbookEvents)
	runs     = newSource(kube.Runs, addOn, &v1alpha1.RunbookRun{}, &v1alpha1.RunbookRunList{}, runEvents)
)

// MissingRunbooks says why Follow may not have told of every Runbook, if it may not have.
func (w *Watcher) MissingRunbooks() error {
	w.mu.Lock()
	warm, crews := w.common != nil, []*crew{w.common}
	if warm && w.inside != nil {
		crews = slices.Collect(maps.Values(w.inside))
	}
	w.mu.Unlock()
	switch {
	case !warm:
		return errors.New("this replica is still reading the cluster")
	case len(crews) == 0 || slices.ContainsFunc(crews, func(c *crew) bool { return !c.hasRunbooks() }):
		return errors.New("this replica cannot watch Runbooks; if that lasts, run suture doctor")
	}
	return nil
}

func runbookEvents(o *v1alpha1.Runbook) (seen, gone topology.Event) {
	b := translate.Runbook(o)
	return topology.RunbookSeen{Runbook: b}, topology.RunbookGone{Runbook: b.Ref}
}

func runEvents(o *v1alpha1.RunbookRun) (seen, gone topology.Event) {
	r := translate.Run(o)
	return topology.RunSeen{Run: r}, topology.RunGone{Runbook: r.Runbook(), Run: r.Ref}
}

// ReadRunbooks lists Runbooks and their runs for those who cannot do without them, and the records if it may.
func (w *Watcher) ReadRunbooks(ctx context.Context) (unseen []string, err error) {
	needed := []source{runbooks, runs}
	for i := range needed {
		needed[i].need = essential
	}
	return w.read(ctx, w.feeds(append(needed, records)...), essential)
}
