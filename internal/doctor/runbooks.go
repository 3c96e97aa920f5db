package doctor

import (
	"fmt"
	"slices"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/kube/translate"
)

// runbookRole is the chart's role that only Runbooks have a use for.
const runbookRole = "suture-runbooks"

// hasRunbook is true if a namespace has one or, with no name, if any has.
func (f *facts) hasRunbook(namespace string) bool {
	return slices.ContainsFunc(f.runbooks.value.Items, func(b v1alpha1.Runbook) bool { return namespace == "" || b.Namespace == namespace })
}

func runbooks(f *facts) finding {
	switch {
	case f.runbooks.hidden():
		return unseen(f.runbooks.err)
	case !f.hasRunbook(""):
		return finding{}
	}
	idle, unchecked := warning("some Runbooks cannot run"), 0
	watched, _ := f.watched()
	for i := range f.runbooks.value.Items {
		b := translate.Runbook(&f.runbooks.value.Items[i])
		switch standing := report.RunbookOf(&b); {
		case len(watched) > 0 && !slices.Contains(watched, b.Namespace):
			idle = idle.with(fmt.Sprintf("%s is in %s, which Suture does not watch", b.Short(), b.Namespace)).mend(f.watchToo(b.Namespace))
		case standing.Ready == nil:
			unchecked++
		case !*standing.Ready:
			idle = idle.with(fmt.Sprintf("%s: %s", b.Subject, standing.Unready)).mend("suture explain " + b.Args())
		}
	}
	switch {
	case len(idle.Details) > 0:
		return idle
	case unchecked > 0:
		return notChecked("no replica has yet checked %s", model.Counted(unchecked, "Runbook", "Runbooks"))
	default:
		return ok("%s ready", model.Counted(len(f.runbooks.value.Items), "Runbook is", "Runbooks are"))
	}
}
