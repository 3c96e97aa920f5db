package policy

import (
	"slices"
	"strings"
	"time"

	"suture.dev/suture/api/v1alpha1"
)

// Figures for holds that no policy changes.
const (
	// HoldFor is the longest that other automation is kept waiting, and HoldRest the least time before it is again.
	HoldFor  = 2 * time.Minute
	HoldRest = HoldFor
	// ScaledWithin is how near to an autoscaler's step a pod must have been created to be taken for one that it added.
	ScaledWithin = 5 * time.Second
)

// BeyondScaling is true of a cause that more replicas do not mend.
func BeyondScaling(cause v1alpha1.Cause) bool {
	return cause == v1alpha1.CauseDependency || cause == v1alpha1.CauseNode
}

// Exempt is true of a service account, given as the API server names its user, that no hold applies to.
func (b *Book) Exempt(user string) bool {
	account, is := strings.CutPrefix(user, "system:serviceaccount:")
	namespace, name, _ := strings.Cut(account, ":")
	return is && slices.Contains(b.exempt, namespace+"/"+name)
}
