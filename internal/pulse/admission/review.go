// Package admission answers the API server's question whether a disruption may go ahead. Suture's own need an open
// window, and fail closed. Other automation's wait while a window holds their workload, and fail open.
//
// Whom each rule binds is settled before the question is put, by the matchConditions in deploy/webhooks.
package admission

import (
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/window"
)

// Holdings is what a replica knows without asking the API server.
type Holdings interface {
	WorkloadOf(namespace, pod string) (workload model.Subject, known bool)
	// Exempt is true of the identities that no hold binds.
	Exempt(user string) bool
}

// Reviewer judges requests. Every replica has one, whether it leads or not.
type Reviewer struct {
	Board *window.Board
	Fence fence.Secret
	// Cluster must keep no cache.
	Cluster  client.Reader
	Holdings Holdings
	// Reviewed hears of each review, from many goroutines.
	Reviewed func(Review)
}

// Review is one judgement, for metrics and logs. It has no token, and its texts are single lines of bounded length.
type Review struct {
	Rule    Rule
	Verdict Verdict
	User    string
	// Target is the pod, the node or what is scaled, as kubectl would take it.
	Target string
	// Window is the ID of the verified window that decided the matter, if one did.
	Window  string
	Message string
}

// Rule is one webhook, and the path that it is served at.
type Rule string

// The rules.
const (
	RuleWindow Rule = "window"
	RuleHold   Rule = "hold"
	RuleScale  Rule = "scale"
)

// Verdict is what came of a review, and why.
type Verdict string

// The verdicts that let a request pass.
const (
	// Permitted is Suture's own action, in its window.
	Permitted Verdict = "permitted"
	NotHeld   Verdict = "not_held"
	Exempt    Verdict = "exempt"
	// Leaving is a held workload's pod that has ended or is terminating, or whose node is being drained.
	Leaving Verdict = "leaving"
	// FailedOpen is someone else's request that could not be judged.
	FailedOpen Verdict = "failed_open"
)

// The verdicts that refuse it.
const (
	Held        Verdict = "held"
	NoWindow    Verdict = "no_window"
	Expired     Verdict = "expired"
	Forged      Verdict = "forged"
	OtherLeader Verdict = "other_leader"
	NotListed   Verdict = "not_listed"
	TooLarge    Verdict = "too_large"
	Malformed   Verdict = "malformed"
	// FailedClosed is Suture's own request at a time when the fence could not be read.
	FailedClosed Verdict = "failed_closed"
)

// Passes is true of the verdicts that let a request go ahead.
func (v Verdict) Passes() bool {
	return v == Permitted || v == NotHeld || v == Exempt || v == Leaving || v == FailedOpen
}
