package cli

import (
	"context"
	"errors"
	"fmt"

	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// record gives the record of the subject that the arguments name, if its journal can be read.
func (a *app) record(ctx context.Context, cluster *kube.Cluster, args []string) (*survey, model.Record, error) {
	s, err := a.survey(ctx, cluster)
	if err != nil {
		return nil, model.Record{}, err
	}
	if s.unseen, err = s.ReadOwn(ctx); err != nil {
		return nil, model.Record{}, err
	}
	r, err := s.record(ctx, queryOf(args))
	return s, r, s.qualify(err)
}

func (s *survey) record(ctx context.Context, q query) (model.Record, error) {
	const missing = "record of trouble with"
	subject, err := s.find(q, missing)
	if err == nil && (subject.Kind.Infrastructure() || subject.Kind == model.KindRunbook) && q.kind == "" { // a workload of that name comes first, though it has no record
		if err = s.readAll(ctx); err == nil {
			subject, err = s.find(q, missing)
		}
	}
	if err != nil {
		return model.Record{}, err
	}
	switch r := recordOf(s.view.Snapshot(subject), subject); {
	case subject.Kind == model.KindRun:
		return model.Record{}, fmt.Errorf("a run has no record, so name its Runbook; see: suture explain %s", subject.Args())
	case r.Version == "":
		return model.Record{}, fmt.Errorf("there is no %s %s", missing, subject)
	case r.Unreadable != "":
		return model.Record{}, errors.New(journal.Latch(r, journal.State{}).Message)
	default:
		return r, nil
	}
}

func recordOf(s *model.Snapshot, subject model.Subject) model.Record {
	if b := s.Runbook(subject); b != nil {
		return b.Record
	}
	if p := s.Patient(subject); p != nil {
		return p.Record
	}
	return model.Record{}
}
