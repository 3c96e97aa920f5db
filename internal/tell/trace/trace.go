// Package trace tells each incident as an OpenTelemetry trace: its evidence, each gating decision, the window, the repair
// and the outcome. Spans are exported as they happen, and the root when the incident is over.
package trace

import (
	"context"
	"sync"
	"time"

	sdk "go.opentelemetry.io/otel/sdk/trace"
	api "go.opentelemetry.io/otel/trace"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// closeWithin is all that a dead backend may add to a replica's leaving.
const closeWithin = 2 * time.Second

// Tracer is called from several goroutines at once, and never waits for the backend. A nil one traces nothing.
type Tracer struct {
	provider *sdk.TracerProvider
	spans    api.Tracer
	// replica is the leader in every span, since no other replica evaluates.
	replica string

	mu      sync.Mutex
	stories map[model.Subject]*story
	// runs are those under way, by their UIDs.
	runs map[string]*progress
	// room is how many more spans the present evaluation may begin to export.
	room int
}

// New gives a replica's Tracer. The options say where its spans go.
func New(replica string, options ...sdk.TracerProviderOption) *Tracer {
	provider := sdk.NewTracerProvider(append(options, sdk.WithIDGenerator(ids{}))...)
	return &Tracer{
		provider: provider, spans: provider.Tracer("suture.dev/suture", api.WithInstrumentationVersion(kube.Version)),
		replica: replica, stories: map[model.Subject]*story{}, runs: map[string]*progress{},
	}
}

// Deposed ends the incidents that are over. The rest are the next leader's to go on with.
func (t *Tracer) Deposed() {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.stories {
		if !s.ended.IsZero() {
			t.conclude(s, s.ended)
		}
	}
	clear(t.stories)
	clear(t.runs)
}

// Close exports what is waiting, if the backend is quick to take it.
func (t *Tracer) Close(ctx context.Context) {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, closeWithin)
	defer cancel()
	_ = t.provider.Shutdown(ctx) // the exporter tells of its own failures
}
