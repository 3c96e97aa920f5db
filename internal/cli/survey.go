package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/sense/watch"
	"suture.dev/suture/internal/tell/signals"
)

// survey is one reading of the namespaces that the flags name, into the graph that the operator uses.
type survey struct {
	*watch.Watcher
	view *evaluate.View
	// unseen is what it had to go without.
	unseen []string
	// stalled is true if etcd does not answer, so that all is read from the API server's cache.
	stalled bool
	// live is what the leader has measured, if it has answered. Otherwise unheard may say why not.
	live    *signals.Answer
	unheard error
}

func (a *app) survey(ctx context.Context, cluster *kube.Cluster) (*survey, error) {
	namespace, namespaces := metav1.NamespaceDefault, []string(nil)
	if !a.allNamespaces {
		var err error
		if namespace, err = a.namespace(); err != nil {
			return nil, err
		}
		if namespaces = []string{namespace}; a.flags.namespace() == "" {
			a.assumed = namespace
		}
	}
	stalled, err := cluster.Stalled(ctx, namespace)
	if stalled {
		cluster = cluster.Cached()
	}
	return newSurvey(cluster, namespaces, stalled), err
}

// read surveys the whole of the namespaces that the flags name.
func (a *app) read(ctx context.Context, cluster *kube.Cluster) (*survey, error) {
	s, err := a.survey(ctx, cluster)
	if err != nil {
		return nil, err
	}
	return s, s.readAll(ctx)
}

func newSurvey(cluster *kube.Cluster, namespaces []string, stalled bool) *survey {
	view := evaluate.NewView()
	if stalled {
		view.Apply(topology.APIStrained{Words: "etcd does not answer the API server"})
	}
	return &survey{Watcher: &watch.Watcher{Cluster: cluster, Namespaces: namespaces, Sink: view.Apply}, view: view, stalled: stalled}
}

// readAll takes a mistyped namespace for an error, and not for a clean bill of health.
func (s *survey) readAll(ctx context.Context) (err error) {
	if s.unseen, err = s.Read(ctx); err != nil {
		return err
	}
	s.view.Snapshot() // which finds the Services in trouble, so that they can be asked for by name
	return checkExist(ctx, s.Cluster, s.Namespaces...)
}

// consult reads the Lease, and takes in what its holder has measured of the control plane and of some nodes.
func (s *survey) consult(ctx context.Context, nodes []string) (lease.Holder, error) {
	holder, err := lease.Read(ctx, s.Cluster)
	if holder.Identity == "" {
		return holder, err
	}
	answer, err := signals.AskLeader(ctx, s.Cluster, holder.Address, holder.Identity, nodes)
	if s.unheard = err; err == nil {
		s.hear(answer)
	}
	return holder, nil
}

func (s *survey) hear(answer signals.Answer) {
	s.live = &answer
	for node, measured := range answer.Nodes {
		s.view.Apply(topology.NodeMeasured{Node: node, Signals: measured})
	}
	s.view.Apply(topology.EtcdMeasured{P99: answer.ControlPlane.EtcdP99})
	if why := answer.ControlPlane.Sick; why != "" {
		s.view.Apply(topology.APIStrained{Words: model.Line(why)})
	}
}

// snapshot reads the ConfigMaps that a first look asks for, and looks again. It probes no address:
// what a person's machine can reach says little of what the pods can.
func (s *survey) snapshot(ctx context.Context, also ...model.Subject) *model.Snapshot {
	switch err := s.ReadConfigMaps(ctx, s.view.Snapshot(also...).Questions.ConfigMaps); {
	case apierrors.IsForbidden(err):
		s.unseen = append(s.unseen, "configmaps, which you may not get")
	case err != nil:
		s.unseen = append(s.unseen, fmt.Sprintf("some configmaps (%v)", err))
	}
	snapshot := s.view.Snapshot(also...)
	if addresses := snapshot.Questions.Addresses; len(addresses) > 0 {
		s.unseen = append(s.unseen, "the present state of "+strings.Join(addresses, ", ")+", which only a running replica probes")
	}
	return snapshot
}

func (s *survey) header(snapshot *model.Snapshot) report.Header {
	h := report.NewHeader(snapshot.Time, s.unseen)
	if s.stalled {
		h.Unseen = append(h.Unseen, "Events, and whatever has happened since etcd stopped, as all is from the API server's cache")
	}
	h.ControlPlane.Reason = snapshot.ControlPlane.Sick
	if s.live != nil && s.live.ControlPlane.Sick != "" {
		h.ControlPlane.Since = s.live.ControlPlane.Since.UTC().Truncate(time.Second)
	}
	return h
}

// qualify says of an error that it may come of a stale cache, since an error has no header.
func (s *survey) qualify(err error) error {
	if err != nil && s.stalled {
		return fmt.Errorf("%w (etcd does not answer, so this is from the API server's cache)", err)
	}
	return err
}
