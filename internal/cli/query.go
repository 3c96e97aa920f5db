package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/internal/core/model"
)

func oneSubject(cmd *cobra.Command, args []string) error {
	if len(args) != 1 && len(args) != 2 {
		return fmt.Errorf("name one workload, node, rack or Runbook, as in: %[1]s -n shop deployment/web, or %[1]s node/worker-3", cmd.CommandPath())
	}
	return nil
}

// query is a subject as a person names it: "web", "deploy/web", "deployment web", or by its record's name.
type query struct {
	text, name string
	// kind is in lower case, with no group. A bare name has none.
	kind string
}

var shortKinds = map[string]string{
	"deploy": "deployment", "sts": "statefulset", "ds": "daemonset", "rs": "replicaset", "po": "pod", "ro": "rollout", "svc": "service",
	"no": "node", "wh": "workloadhealth", "nh": "nodehealth", "gh": "grouphealth",
}

func queryOf(args []string) query {
	text := strings.Join(args, "/")
	kind, name, hasKind := strings.Cut(text, "/")
	if !hasKind {
		return query{text: text, name: text}
	}
	kind, _, _ = strings.Cut(strings.ToLower(kind), ".")
	return query{text: text, kind: kind, name: name}
}

// is says whether the query spells out one of the kinds.
func (q query) is(kinds ...model.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind model.Kind) bool {
		own := strings.ToLower(kind.Bare())
		return q.kind == own || q.kind == own+"s" || shortKinds[q.kind] == own
	})
}

func (q query) names(s model.Subject) bool {
	switch {
	case q.kind == "":
		return q.name == s.Name || q.name == s.RecordName()
	case q.is(model.KindNodeRecord):
		return q.name == s.Name && s.Kind == model.KindNode
	case q.is(model.KindRecord, model.KindGroupRecord):
		return q.name == s.RecordName() && s.Kind != model.KindNode
	default:
		return q.name == s.Name && q.is(s.Kind)
	}
}

// choose narrows down what a query matches. Each test passes over some, unless that would leave none.
func (q query) choose(found []model.Subject) []model.Subject {
	for _, lesser := range []func(model.Subject) bool{
		func(s model.Subject) bool { return s.Kind == model.KindRun },
		func(s model.Subject) bool { return s.Kind.Infrastructure() },
		func(s model.Subject) bool { return s.Kind == model.KindRunbook },
		func(s model.Subject) bool { return s.Kind == model.KindService },                  // which is often named after its workload
		func(s model.Subject) bool { return s.Kind == model.KindRack && s.Name != q.name }, // rack "rack-a", or the record of rack "a"
	} {
		if rest := slices.DeleteFunc(slices.Clone(found), lesser); len(rest) > 0 {
			found = rest
		}
	}
	return found
}

// find gives the one subject that a query names. It says what is missing if there is none.
func (s *survey) find(q query, missing string) (model.Subject, error) {
	switch found := q.choose(s.view.Find(q.names)); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return model.Subject{}, fmt.Errorf("%q could be %s or %s; say which", q.text, found[0].Short(), found[1].Short())
	case !q.is(model.KindNode, model.KindNodeRecord, model.KindRack):
		return model.Subject{}, fmt.Errorf("namespace %s has no %s %q; check the name and --namespace", s.Namespaces[0], missing, q.text)
	case len(s.unseen) > 0:
		return model.Subject{}, fmt.Errorf("no %s %q is to be seen without %s", missing, q.text, strings.Join(s.unseen, "; "))
	default:
		return model.Subject{}, fmt.Errorf("the cluster has no %s %q; check the name", missing, q.text)
	}
}

// naming checks that the arguments name one object, of one of the kinds if they say which.
func naming(what, example string, kinds ...model.Kind) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if q := queryOf(args); (q.name != q.text && !q.is(kinds...)) || len(validation.IsDNS1123Subdomain(q.name)) > 0 {
			return fmt.Errorf("name one %s, as in: %s -n shop %s", what, cmd.CommandPath(), example)
		}
		return nil
	}
}

// namingAtMostOne is naming for a command that, with no name, is for all.
func (a *app) namingAtMostOne(what, example string, kind model.Kind) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return nil
		case a.allNamespaces:
			return fmt.Errorf("a name is in one namespace, so use -n and not -A, as in: %s -n shop %s", cmd.CommandPath(), example)
		}
		return naming(what, example, kind)(cmd, args)
	}
}
