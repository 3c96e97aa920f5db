package doctor

import (
	"cmp"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/policy"
)

func pauses(f *facts) finding {
	if f.pauses.missing() {
		return notChecked("their CRD is missing")
	} else if !f.pauses.found() {
		return unseen(f.pauses.err)
	}
	held := warning("a pause holds new repairs")
	for _, p := range f.pauses.value.Items {
		if policy.Expired(&p.Spec, f.now) {
			continue
		}
		until := "it is deleted"
		if p.Spec.Until != nil {
			until = p.Spec.Until.UTC().Format(time.RFC3339)
		}
		held = held.with(fmt.Sprintf("%s, until %s: %s", cmp.Or(p.Spec.Namespace, "the whole cluster"), until, p.Spec.Reason)).
			mend("once its reason has passed, run: kubectl delete pauses.suture.dev " + p.Name)
	}
	if len(held.Details) > 0 {
		return held
	}
	return ok("none is in force")
}
