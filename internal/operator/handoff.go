package operator

import (
	"context"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/sense/remediator"
)

// followHandOffs reads what the evaluations ask about nodes' Leases and remediations, until the context ends.
func (r *replica) followHandOffs(ctx context.Context) {
	reader := &remediator.Reader{Cluster: r.lanes.inquiries, Sink: r.view.Apply}
	wait.UntilWithContext(ctx, func(ctx context.Context) { reader.Answer(ctx, r.view.HandOffs()) }, questionInterval)
}
