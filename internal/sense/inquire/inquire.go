// Package inquire answers what Runbooks and SleepInfos ask about objects, permissions and Prometheus. It does so in the background, so
// no evaluation waits for it.
package inquire

import (
	"cmp"
	"context"
	"reflect"
	"sync"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	answerWithin = 20 * time.Second
	// again is the wait before an inquiry that needs one whole answer is tried again.
	again = 5 * time.Second
)

// Inquirer keeps asking what the latest Plan lists.
type Inquirer struct {
	Cluster *kube.Cluster
	// Query gives the one number of a query. Its error is a kube.Unfit if no later try would do better.
	Query func(ctx context.Context, query string) (float64, error)
	Sink  func(topology.Event)
	// AsCaller lists sleepers with the Cluster's own credentials, for a person.
	AsCaller bool

	mu   sync.Mutex
	open map[key]*pursuit
}

type key struct {
	subject model.Subject
	topic   model.Topic
}

type pursuit struct {
	model.Inquiry
	end context.CancelFunc
}

// Ask replaces the inquiries. One that is as before goes on at its own pace.
func (in *Inquirer) Ask(ctx context.Context, inquiries []model.Inquiry) {
	in.mu.Lock()
	defer in.mu.Unlock()
	open := make(map[key]*pursuit, len(inquiries))
	for _, q := range inquiries {
		k := key{q.For, q.Topic}
		if p := in.open[k]; p != nil && reflect.DeepEqual(p.Inquiry, q) {
			open[k] = p
			continue
		}
		ctx, end := context.WithCancel(ctx)
		open[k] = &pursuit{q, end}
		go in.pursue(ctx, q)
	}
	for k, p := range in.open {
		if open[k] != p {
			p.end()
		}
		if open[k] == nil {
			in.Sink(topology.InquiryAnswered{For: k.subject, Topic: k.topic})
		}
	}
	in.open = open
}

func (in *Inquirer) pursue(ctx context.Context, q model.Inquiry) {
	for {
		a := in.Answer(ctx, q)
		in.mu.Lock()
		if ctx.Err() == nil {
			in.Sink(topology.InquiryAnswered{For: q.For, Topic: q.Topic, Answer: a})
		}
		in.mu.Unlock()
		if q.Every == 0 && a.Unknown == "" {
			return
		}
		if ctxwait.For(ctx, cmp.Or(q.Every, again)) != nil {
			return
		}
	}
}
