package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/watch"
)

// survey is one reading of the namespaces that the flags name, into the graph that the operator uses.
type survey struct {
	*watch.Watcher
	view *evaluate.View
	// unseen is what it had to go without.
	unseen []string
}

func (a *app) survey(cluster *kube.Cluster) (*survey, error) {
	view := evaluate.NewView()
	s := &survey{Watcher: &watch.Watcher{Cluster: cluster, Sink: view.Apply}, view: view}
	if a.allNamespaces {
		return s, nil
	}
	namespace, _, err := a.flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return s, fmt.Errorf("read the kubeconfig: %w", err)
	}
	s.Namespaces = []string{namespace}
	return s, checkNamespaces(namespace)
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
	return report.NewHeader(snapshot.Time, s.unseen)
}

// find gives the one workload that the arguments name: "web", "deploy/web", "deployment web", or
// its record's name. It says what is missing if there is none.
func (s *survey) find(args []string, missing string) (model.Subject, error) {
	query := strings.Join(args, "/")
	found := s.view.Find(func(subject model.Subject) bool { return names(query, subject) })
	if len(found) > 1 { // a Service is often named after its workload
		found = slices.DeleteFunc(found, func(s model.Subject) bool { return s.Kind == model.KindService })
	}
	switch len(found) {
	case 0:
		return model.Subject{}, fmt.Errorf("namespace %s has no %s %q; check the name and --namespace", s.Namespaces[0], missing, query)
	case 1:
		return found[0], nil
	default:
		return model.Subject{}, fmt.Errorf("%q could be %s or %s; say which", query, found[0].Short(), found[1].Short())
	}
}

var shortKinds = map[string]string{"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "rs": "replicaset", "po": "pod", "ro": "rollout", "svc": "service"}

func names(query string, s model.Subject) bool {
	kind, name, hasKind := strings.Cut(query, "/")
	if !hasKind {
		return query == s.Name || query == s.RecordName()
	}
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	own := strings.ToLower(s.Kind.Bare())
	if slices.Contains([]string{"wh", "workloadhealth", "workloadhealths", "gh", "grouphealth", "grouphealths"}, kind) {
		return name == s.RecordName()
	}
	return name == s.Name && (kind == own || kind == own+"s" || shortKinds[kind] == own)
}

func checkNamespaces(namespaces ...string) error {
	for _, name := range namespaces {
		if len(validation.IsDNS1123Label(name)) > 0 {
			return fmt.Errorf("%q cannot be the name of a namespace", name)
		}
	}
	return nil
}
