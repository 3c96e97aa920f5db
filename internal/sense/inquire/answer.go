package inquire

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/obstacle"
)

// invalid is a fault in the Runbook that only the API server or Prometheus could tell.
type invalid struct{ error }

// Answer asks once.
func (in *Inquirer) Answer(ctx context.Context, q model.Inquiry) *model.Answer {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	a := &model.Answer{Of: q.Of, Asked: time.Now()}
	if q.Sleep != nil {
		a.Listings, a.Legacies = in.listings(ctx, q.For.Namespace, *q.Sleep), in.legacies(ctx, q.For.Namespace, q.Sleep.Secrets)
		return a
	}
	err := in.askCluster(ctx, q, a)
	if err == nil {
		err = in.askPrometheus(ctx, q, a)
	}
	if err == nil {
		return a
	}
	a = &model.Answer{Of: q.Of, Asked: a.Asked}
	_, faulty := errors.AsType[invalid](err)
	switch words := obstacle.Quote("", err.Error()); {
	case faulty:
		a.Unfit = model.Verdict{Reason: model.ReasonInvalidRunbook, Message: words}
	case kube.IsUnfit(err) || apierrors.IsForbidden(err):
		a.Unfit = model.Verdict{Reason: model.ReasonMissingPermission, Message: words}
	default:
		a.Unknown = words
	}
	return a
}

func (in *Inquirer) askCluster(ctx context.Context, q model.Inquiry, a *model.Answer) error {
	if len(q.Needs) == 0 && q.Target.Name == "" {
		return nil
	}
	cluster, err := in.Cluster.As(ctx, q.For.Namespace)
	if err != nil {
		return err
	}
	account := account{cluster, q.For.Namespace}
	if err := account.check(ctx, q.Needs); err != nil {
		return err
	}
	for _, job := range q.Rehearsals {
		if err := account.rehearse(ctx, job); err != nil {
			return err
		}
	}
	if q.Target.Name == "" {
		return nil
	}
	return account.read(ctx, q, a)
}

func (in *Inquirer) askPrometheus(ctx context.Context, q model.Inquiry, a *model.Answer) (err error) {
	ask := func(query string) (float64, error) {
		value, err := in.Query(ctx, query)
		if kube.IsUnfit(err) {
			err = invalid{fmt.Errorf("%w: %.200s", err, query)}
		}
		return value, err
	}
	for _, query := range q.Trials {
		// What it measures may be there only once the run has done its work.
		if _, err := ask(query); err != nil && !errors.Is(err, model.ErrNoNumber) {
			return err
		}
	}
	if q.Query != "" {
		a.Value, err = ask(q.Query)
	}
	return err
}
