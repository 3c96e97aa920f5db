// Package remediator finds how nodes stand with a medik8s remediator: its template, each node's Lease, and its remediations.
// It reads as the account suture-runbook of the template's namespace.
package remediator

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/medik8s"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

// Reader answers a Plan's questions about hand-offs. It is for one goroutine.
type Reader struct {
	Cluster *kube.Cluster
	Sink    func(topology.Event)

	answers topology.HandOffsAnswered
}

// Answer reads for each question that is new, or whose answer is growing old.
func (r *Reader) Answer(ctx context.Context, questions []model.HandOffQuestion) {
	answers, news := topology.HandOffsAnswered{}, len(questions) != len(r.answers)
	for _, q := range questions {
		a := r.answers[q.Node]
		if a == nil || a.HandOffQuestion != q || time.Since(a.Asked) >= policy.HandOffLookEvery {
			a, news = r.answer(ctx, q), true
		}
		answers[q.Node] = a
	}
	if r.answers = answers; news {
		r.Sink(answers)
	}
}

func (r *Reader) answer(ctx context.Context, q model.HandOffQuestion) *model.HandOffAnswer {
	ctx, cancel := context.WithTimeout(ctx, policy.HandOffLookEvery)
	defer cancel()
	a := &model.HandOffAnswer{HandOffQuestion: q, Asked: time.Now()}
	err := r.read(ctx, a)
	switch {
	case err == nil:
		return a
	case kube.IsUnfit(err) || errors.Is(err, errUnfit) || apierrors.IsForbidden(err):
		return &model.HandOffAnswer{HandOffQuestion: q, Asked: a.Asked, Unfit: model.Line(err.Error())}
	default:
		return &model.HandOffAnswer{HandOffQuestion: q, Asked: a.Asked, Unknown: model.Line(err.Error())}
	}
}

var errUnfit = errors.New("see nodes.handOff in the manual")

func (r *Reader) read(ctx context.Context, a *model.HandOffAnswer) error {
	account, err := r.Cluster.As(ctx, a.Template.Namespace)
	if err != nil {
		return err
	}
	remediation, lease := medik8s.RemediationOf(a.Template, a.Node), medik8s.LeaseOf(a.Node)
	resource, err := account.Discover(ctx, remediation.APIVersion, string(remediation.Kind))
	if err != nil {
		return err
	}
	if a.Resource = resource.Plural; a.Begins {
		if err := checkPermissions(ctx, account, resource, a); err != nil {
			return err
		}
		if a.Spec, err = readTemplate(ctx, account, a); err != nil {
			return err
		}
	}
	text, err := get(ctx, account.About(http.MethodGet, lease.APIVersion, lease.Namespace, medik8s.Leases).Name(lease.Name))
	if err == nil {
		a.Lease, err = medik8s.ReadLease(text)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read %s: %w", lease, err)
	}
	list, err := get(ctx, account.About(http.MethodGet, remediation.APIVersion, remediation.Namespace, a.Resource))
	if err != nil {
		return fmt.Errorf("list %s: %w", a.Resource, err)
	}
	if a.Remediation, a.Rival, err = medik8s.ReadRemediations(list, a.Node); err != nil {
		return fmt.Errorf("list %s: %w; %w", a.Resource, err, errUnfit)
	}
	return nil
}

func readTemplate(ctx context.Context, account *kube.Cluster, a *model.HandOffAnswer) (model.Document, error) {
	t := a.Template
	resource, err := account.Discover(ctx, t.APIVersion, t.Kind)
	if err != nil {
		return nil, err
	}
	text, err := get(ctx, account.About(http.MethodGet, t.APIVersion, t.Namespace, resource.Plural).Name(t.Name))
	switch {
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("there is no %s %s in %s; %w", t.Kind, t.Name, t.Namespace, errUnfit)
	case err != nil:
		return nil, fmt.Errorf("read the template %s: %w", t.Name, err)
	}
	spec, err := medik8s.ReadTemplate(text)
	if err != nil {
		return nil, fmt.Errorf("read the template %s: %w; %w", t.Name, err, errUnfit)
	}
	return spec, nil
}

// get fails in the API server's own words.
func get(ctx context.Context, request *rest.Request) ([]byte, error) {
	reply := request.Do(ctx)
	text, _ := reply.Raw()
	return text, reply.Error()
}
