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
	*Repairer
	window    window.Window
	rehearsed map[string]error // by revision
}

var (
	errRecovered    = errors.New("the pod is Ready")
	errStillCounted = &Refusal{model.ReasonNotDone, "Kubernetes still calls it Ready, and its PodDisruptionBudget counts it."}
	errPaused       = errors.New("repairs were paused a moment before")
	errNoWindow     = errors.New("no open window permits it")
)

// remove takes one pod away, and notes on its target what came of it.
func (s *surgery) remove(ctx context.Context, a model.Action, t *model.Target) {
	called, err := s.takeAway(ctx, a, t.Revision)
	verb := map[model.Op]string{model.Evict: "evicted", model.Delete: "deleted"}[a.Op]
	switch {
	case err == nil && a.DryRun:
		t.Conclude(model.Observed, model.ReasonObserveMode, fmt.Sprintf("The mode is Observe. In Enforce, Suture would have %s pod %s: a dry run passed.", verb, t.Name))
	case err == nil:
		t.Conclude(model.Replacing, a.Op.Done(), fmt.Sprintf("Suture %s pod %s, on %s.", verb, t.Name, t.Node))
	case errors.Is(err, errRecovered):
		t.Conclude(model.RecoveredByItself, model.ReasonRecovered, fmt.Sprintf("Pod %s turned Ready just in time, and was left alone.", t.Name))
	default:
		not := fmt.Sprintf("Pod %s was not %s", t.Name, verb)
		noteFailure(t, called, err, wording{refused: not, notDone: not, inDoubt: fmt.Sprintf("pod %s was %s", t.Name, verb)})
	}
}

func (s *surgery) takeAway(ctx context.Context, a model.Action, revision string) (called bool, err error) {
	if err := s.rehearse(ctx, a.Target, revision); err != nil {
		return false, err
	}
	ctx, cancel := context.WithDeadline(ctx, s.window.Expires)
	defer cancel()
	return s.insist(ctx, func() (bool, error) { return s.tryRemove(ctx, a) })
}

func (s *surgery) tryRemove(ctx context.Context, a model.Action) (called bool, err error) {
	pass, err := s.window.Pass(a)
	if err != nil {
		return false, err
	}
	version, err := s.lookAgain(ctx, a)
	if err != nil {
		return false, err
	}
	return true, s.Cluster.Remove(ctx, a, Leave{Version: version, Pass: pass})
}

// lookAgain checks with the API server what the decision took from a cache. The look at the pod is the last thing before the call.
func (s *surgery) lookAgain(ctx context.Context, a model.Action) (version string, err error) {
	paused, err := s.Cluster.Paused(ctx, a.Target.Namespace)
	if err != nil {
		return "", err
	}
	lost, err := s.stillLost(ctx, a.Site)
	if err != nil {
		return "", err
	}
	pod, version, err := s.Cluster.Look(ctx, a.Target)
	switch {
	case err != nil:
		return "", err
	case pod.Ready && lost && a.Op == model.Delete:
		return "", errStillCounted
	case pod.Ready && !lost && a.For.Kind != model.KindRun: // a run has its owner's word for what helps
		return "", errRecovered
	case paused:
		return "", errPaused
	case pod.OptOut != "":
		return "", fmt.Errorf("it was marked %s a moment before", pod.OptOut)
	case !s.window.Permits(a, time.Now()):
		return "", errNoWindow
	}
	return version, nil
}

// mayCall is the last check before a call that has no pod to look at.
func (s *surgery) mayCall(ctx context.Context, a model.Action, namespace string) error {
	switch paused, err := s.Cluster.Paused(ctx, namespace); {
	case err != nil:
		return err
	case paused:
		return errPaused
	case !s.window.Permits(a, time.Now()):
		return errNoWindow
	default:
		return nil
	}
}

// stillLost is true of a node whose pods' status means nothing, as it has not been heard from since the decision.
func (s *surgery) stillLost(ctx context.Context, site *model.Site) (bool, error) {
	if site == nil || !site.Lost {
		return false, nil
	}
	heartbeat, err := s.Cluster.Heartbeat(ctx, site.Name)
	return heartbeat.Equal(site.Heartbeat), err
}

// rehearseWithin is longer than the longest that the API server waits for a webhook.
const rehearseWithin = 40 * time.Second

// rehearse asks once for each revision. It changes nothing, so it may outlast the window, as when
// admission waits for a dead webhook and then ignores it. The next attempt then takes its word.
func (s *surgery) rehearse(ctx context.Context, pod model.Ref, revision string) error {
	if err, asked := s.rehearsed[revision]; asked && !errors.Is(err, ErrGone) {
		return err
	}
	if _, passed := s.slow.LoadAndDelete(pod.UID); passed {
		s.rehearsed[revision] = nil
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rehearseWithin)
	defer cancel()
	err := s.Cluster.Rehearse(ctx, pod)
	if err == nil && time.Until(s.window.Expires) < time.Second {
		s.slow.Store(pod.UID, true)
		time.AfterFunc(rehearseWithin, func() { s.slow.Delete(pod.UID) })
		err = errors.New("admission took up the whole window")
	}
	s.rehearsed[revision] = err
	return err
}
