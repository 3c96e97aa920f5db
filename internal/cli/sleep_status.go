package cli

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/inquire"
)

const inquiriesInFlight = 8

func (a *app) sleepStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show where each SleepInfo stands, and what is asleep",
		Long: `Show where each SleepInfo stands, what is asleep and what it will wake to. It reads the objects
themselves, so it needs no live replica, and says so where none acts on a SleepInfo.`,
		Example: "  suture sleep status -A\n  suture sleep status -n staging nights",
		Args:    a.atMostOneSleepInfo,
		RunE: a.command(func(ctx context.Context, cluster *kube.Cluster, args []string) (document, error) {
			s, err := a.survey(ctx, cluster)
			if err != nil {
				return nil, err
			}
			return s.sleepStatus(ctx, queryOf(args).name)
		}),
	}
	a.addAllNamespaces(cmd, "Show every namespace")
	return cmd
}

func (s *survey) sleepStatus(ctx context.Context, name string) (document, error) {
	sight, err := s.ReadSleep(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkExist(ctx, s.Cluster, s.Namespaces...); err != nil {
		return nil, err
	}
	keeper, first := s.keeper(ctx), s.view.Snapshot()
	s.unseen, keeper.NoRecords = sight.Unseen, sight.NoRecords
	// A replica that sees every namespace goes by kube-green's Deployment, and so must whoever stands in for its status.
	everywhere := len(s.Namespaces) == 0 || (slices.ContainsFunc(first.Sleep.Dormitories, lacksStatus) && s.LookForKubeGreen(ctx))
	snapshot, decisions := s.decideSleep(ctx, true, func(snapshot *model.Snapshot) {
		if snapshot.Time = first.Time; everywhere {
			snapshot.Namespaces = keeper.Setup.Namespaces
		}
	})
	status := report.NewSleepStatus(s.header(snapshot), decisions, keeper, name)
	switch status.NoCRD = sight.NoCRD; {
	case name == "" || len(status.SleepInfos)+len(status.Sleepers) > 0:
		return status, ctx.Err()
	case sight.NoCRD:
		return nil, errSleepOff
	default:
		return nil, s.qualify(noSleepInfo(s.Namespaces[0], name))
	}
}

// lacksStatus is true if a SleepInfo has no word of a replica's, so that it must all be worked out here.
func lacksStatus(d model.Dormitory) bool {
	return slices.ContainsFunc(d.SleepInfos, func(i model.SleepInfo) bool { return len(i.Status.Conditions) == 0 })
}

// keeper has learnt nothing if the user may not read the Lease.
func (s *survey) keeper(ctx context.Context) (k report.Keeper) {
	holder, err := s.consult(ctx, nil)
	if k.Leaderless = err == nil && holder.Leader() == "" && !s.stalled; s.live != nil {
		k.Setup = s.live.Setup
	}
	return k
}

// decideSleep decides as a replica would, with what that would ask already answered. It reads no Secret. With roles, it also
// finds what the namespace's account lacks. Both Snapshots are adjusted, and must be given one time, as an answer is for one spell.
func (s *survey) decideSleep(ctx context.Context, roles bool, adjust func(*model.Snapshot)) (*model.Snapshot, []model.SleepDecision) {
	snapshot := s.view.Snapshot()
	adjust(snapshot)
	var asking errgroup.Group
	var mu sync.Mutex
	asking.SetLimit(inquiriesInFlight)
	for _, q := range decide.Decide(snapshot).Inquiries {
		asking.Go(func() error {
			answer := &model.Answer{Of: q.Of}
			if q.Topic == model.TopicPatches {
				var unseen []string
				answer, unseen = s.listPatched(ctx, q)
				if roles && slices.ContainsFunc(snapshot.Sleep.Dormitories, func(d model.Dormitory) bool { return d.Subject == q.For && lacksStatus(d) }) {
					s.addUnfitness(ctx, q, answer)
				}
				mu.Lock()
				defer mu.Unlock()
				s.unseen = append(s.unseen, unseen...)
			}
			s.view.Apply(topology.InquiryAnswered{For: q.For, Topic: q.Topic, Answer: answer})
			return nil
		})
	}
	_ = asking.Wait() // each failure is in its answer
	slices.Sort(s.unseen)
	snapshot = s.view.Snapshot()
	adjust(snapshot)
	return snapshot, decide.Decide(snapshot).Sleep
}

// listPatched lists as the user, whose refusals say nothing of the namespace's account.
func (s *survey) listPatched(ctx context.Context, q model.Inquiry) (answer *model.Answer, unseen []string) {
	answer = (&inquire.Inquirer{Cluster: s.Cluster, AsCaller: true}).Answer(ctx, q)
	for target, l := range answer.Listings {
		switch what := fmt.Sprintf("the kind %s in %s", target.Kind, q.For.Namespace); {
		case l.Unfit != "":
			unseen = append(unseen, what+", which you may not list")
		case l.Unknown != "":
			unseen = append(unseen, fmt.Sprintf("%s (%s)", what, l.Unknown))
		}
		l.Unfit, l.Unknown = "", ""
		answer.Listings[target] = l
	}
	return answer, unseen
}

// addUnfitness asks again as the namespace's account, if the user may.
func (s *survey) addUnfitness(ctx context.Context, q model.Inquiry, answer *model.Answer) {
	if may, err := s.Cluster.May(ctx, authorizationv1.ResourceAttributes{
		Namespace: q.For.Namespace, Verb: "impersonate", Resource: kube.Accounts.Plural, Name: v1alpha1.RunbookAccount,
	}); err != nil || !may {
		return
	}
	for target, theirs := range (&inquire.Inquirer{Cluster: s.Cluster}).Answer(ctx, q).Listings {
		l := answer.Listings[target]
		l.Unfit = theirs.Unfit
		answer.Listings[target] = l
	}
}
