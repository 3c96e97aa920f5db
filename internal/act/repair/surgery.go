package repair

import (
	"context"
	"errors"
	"fmt"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// surgery is the calls of one attempt.
type surgery struct {
	cluster   Cluster
	window    window.Window
	rehearsed map[string]error // by revision
}

var errRecovered = errors.New("the pod is Ready")

// perform carries out one action, and notes on its target what came of it.
func (s *surgery) perform(ctx context.Context, a model.Action, t *model.Target) {
	version, err := s.lookAgain(ctx, a, t.Revision)
	called := err == nil
	if called {
		err = s.cluster.Remove(ctx, a, version)
	}
	verb := map[model.Op]string{model.Evict: "evicted", model.Delete: "deleted"}[a.Op]
	var refusal *Refusal
	switch {
	case err == nil && a.DryRun:
		t.Conclude(model.Observed, model.ReasonObserveMode, fmt.Sprintf("The mode is Observe. In Enforce, Suture would have %s pod %s: a dry run passed.", verb, t.Name))
	case err == nil:
		t.Conclude(model.Replacing, a.Op.Done(), fmt.Sprintf("Suture %s pod %s, on %s.", verb, t.Name, t.Node))
	case errors.Is(err, errRecovered):
		t.Conclude(model.RecoveredByItself, model.ReasonRecovered, fmt.Sprintf("Pod %s turned Ready just in time, and was left alone.", t.Name))
	case errors.As(err, &refusal):
		t.Conclude(model.Blocked, refusal.Reason, fmt.Sprintf("Pod %s was not %s: %s", t.Name, verb, refusal.Message))
	case called && !errors.Is(err, ErrGone):
		// The call may have landed. The intent stays open, to be closed from what is found once the window has.
		t.Conclude(model.Intended, model.ReasonAttemptOpen, fmt.Sprintf("It is not known whether pod %s was %s: %v", t.Name, verb, err))
	default:
		t.Conclude(model.NotDone, model.ReasonNotDone, fmt.Sprintf("Pod %s was not %s: %v.", t.Name, verb, err))
	}
}

// lookAgain checks with the API server what the decision took from a cache. The slow checks come
// first, so that the look at the pod is the last thing before the call.
func (s *surgery) lookAgain(ctx context.Context, a model.Action, revision string) (version string, err error) {
	if err := s.rehearse(ctx, a.Target, revision); err != nil {
		return "", err
	}
	paused, err := s.cluster.Paused(ctx, a.Target.Namespace)
	if err != nil {
		return "", err
	}
	pod, version, err := s.cluster.Look(ctx, a.Target)
	switch {
	case err != nil:
		return "", err
	case pod.Ready:
		return "", errRecovered
	case paused:
		return "", errors.New("repairs were paused a moment before")
	case pod.OptOut != "":
		return "", fmt.Errorf("it was marked %s a moment before", pod.OptOut)
	case !s.window.Permits(a, time.Now()):
		return "", errors.New("no open window permits it")
	}
	return version, nil
}

// rehearse asks once for each revision.
func (s *surgery) rehearse(ctx context.Context, pod model.Ref, revision string) error {
	err, asked := s.rehearsed[revision]
	if !asked || errors.Is(err, ErrGone) {
		err = s.cluster.Rehearse(ctx, pod)
		s.rehearsed[revision] = err
	}
	return err
}
