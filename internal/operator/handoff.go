package operator

import (
	"context"

	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/sense/remediator"
)

// followHandOffs reads what the evaluations ask about nodes' Leases and remediations, until the context ends.
func (r *replica) followHandOffs(ctx context.Context) {
	reader := &remediator.Reader{Cluster: r.lanes.inquiries, Sink: r.view.Apply}
	beat.Each(ctx, questionInterval, func() { reader.Answer(ctx, r.view.HandOffs()) })
}
