package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/ctxwait"
)

// A preview needs no cluster, so unless --request-timeout is given, it waits only so long for one to answer at all, and then to be read.
const firstAnswerWithin, selectionWithin = time.Second, 10 * time.Second

// selection never fails: it says what it went without.
func (a *app) selection(ctx context.Context, infos []model.SleepInfo) (decisions []model.SleepDecision, unseen []string) {
	type found struct {
		decisions []model.SleepDecision
		unseen    []string
	}
	config, err := a.flags.config()
	if err == nil && config.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, selectionWithin)
		defer cancel()
		err = knock(ctx, config)
	}
	var f found
	if err == nil { // a kubeconfig's plugin takes no context
		f, err = ctxwait.On(ctx, func() (f found, err error) {
			f.decisions, f.unseen, err = rehearse(ctx, config, infos)
			return f, err
		})
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, []string{"what is selected, as the cluster did not answer in time; to wait longer, pass --request-timeout 30s"}
	case err != nil:
		return nil, []string{fmt.Sprintf("what is selected: %v", err)}
	}
	return f.decisions, f.unseen
}

// knock takes any answer for a sign of life. It runs no plugin, so that a dead cluster costs no login.
func knock(ctx context.Context, config *rest.Config) error {
	bare := rest.CopyConfig(config)
	bare.ExecProvider, bare.AuthProvider = nil, nil
	cluster, err := kube.Connect(bare)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, firstAnswerWithin)
	defer cancel()
	err = cluster.Core.Get().AbsPath("/version").MaxRetries(0).Do(ctx).Error()
	if _, silent := errors.AsType[*url.Error](err); silent {
		return cluster.Explain("get", kube.Resource{Plural: "/version"}, err)
	}
	return nil
}

// rehearse puts the SleepInfos in a graph of their namespaces, in place of any that are there.
func rehearse(ctx context.Context, config *rest.Config, infos []model.SleepInfo) (decisions []model.SleepDecision, unseen []string, err error) {
	cluster, err := kube.Connect(config)
	if err != nil {
		return nil, nil, err
	}
	s := newSurvey(cluster, nil, false)
	for _, info := range infos {
		if info.Timetable != nil && !slices.Contains(s.Namespaces, info.Namespace) {
			s.Namespaces = append(s.Namespaces, info.Namespace)
		}
	}
	s.Namespaces = slices.DeleteFunc(s.Namespaces, func(namespace string) bool {
		missing := checkExist(ctx, cluster, namespace) != nil
		if missing {
			unseen = append(unseen, fmt.Sprintf("what is selected in %s, as the cluster at %s has no such namespace", namespace, cluster.Address))
		}
		return missing
	})
	if len(s.Namespaces) == 0 {
		return nil, unseen, nil
	}
	if s.unseen, err = s.ReadSleepers(ctx); err != nil {
		return nil, nil, err
	}
	for _, info := range infos {
		if info.Timetable != nil {
			s.view.Apply(topology.SleepInfoSeen{SleepInfo: sleep.Rehearsal(info)})
		}
	}
	bedtime := time.Now().Add(time.Hour) // by when every object is older than a firing
	_, decisions = s.decideSleep(ctx, false, func(snapshot *model.Snapshot) { snapshot.Time = bedtime })
	return decisions, append(unseen, s.unseen...), nil
}
