package trace

import (
	"context"
	"crypto/rand"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	api "go.opentelemetry.io/otel/trace"

	"suture.dev/suture/internal/core/model"
)

// span is one that has happened. It is made whole and then exported, so none is left open when a replica dies.
type span struct {
	name       string
	start, end time.Time
	attributes []attribute.KeyValue
	links      []model.Incident
	// failure is empty for one that went well.
	failure string
	// id is zero for a random one, and parent for the incident's root.
	id, parent api.SpanID
}

const rootName = "incident"

func (t *Tracer) export(incident model.Incident, child span) {
	t.send(t.beneath(incident, child), incident.Subject, child)
}

// beneath gives a span its place in an incident's trace. The root is begun and never ended, only to hear the sampler's word on
// the trace, which for one ID is the same on every replica.
func (t *Tracer) beneath(incident model.Incident, child span) context.Context {
	parent, root := t.spans.Start(rooted(incident), rootName)
	if child.parent.IsValid() {
		parent = api.ContextWithSpanContext(parent, root.SpanContext().WithSpanID(child.parent))
	}
	return context.WithValue(parent, ownID{}, child.id)
}

func (t *Tracer) exportRoot(incident model.Incident, root span) {
	t.send(rooted(incident), incident.Subject, root)
}

func (t *Tracer) send(parent context.Context, about model.Subject, s span) {
	t.room--
	_, live := t.spans.Start(parent, s.name, api.WithTimestamp(s.start), api.WithAttributes(
		attribute.String("suture.subject", about.String()), attribute.String("suture.kind", string(about.Kind)),
		attribute.String("suture.namespace", about.Namespace), attribute.String("suture.name", about.Name),
		attribute.String("pulse_ring.leader_id", t.replica),
	))
	live.SetAttributes(s.attributes...)
	for _, other := range s.links {
		if !other.IsZero() {
			trace, root := other.IDs()
			live.AddLink(api.Link{SpanContext: api.NewSpanContext(api.SpanContextConfig{TraceID: trace, SpanID: root})})
		}
	}
	if s.failure != "" {
		live.SetStatus(codes.Error, s.failure)
	}
	live.End(api.WithTimestamp(model.Later(s.start, s.end))) // an incident may have begun by another clock
}

// ids gives a root its incident's IDs, and any other span its own or a random one.
type ids struct{}

type ownID struct{}

func rooted(incident model.Incident) context.Context {
	return context.WithValue(context.Background(), ids{}, incident)
}

func (ids) NewIDs(ctx context.Context) (api.TraceID, api.SpanID) {
	return ctx.Value(ids{}).(model.Incident).IDs()
}

func (ids) NewSpanID(ctx context.Context, _ api.TraceID) api.SpanID {
	id, _ := ctx.Value(ownID{}).(api.SpanID)
	if !id.IsValid() {
		_, _ = rand.Read(id[:]) // it never fails
	}
	return id
}

func moment(key string, t time.Time) attribute.KeyValue {
	return attribute.String(key, t.UTC().Format(time.RFC3339Nano))
}
