package operator

import (
	"context"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube/beat"
	"suture.dev/suture/internal/sense/probe"
	"suture.dev/suture/internal/sense/watch"
)

const questionInterval = 200 * time.Millisecond

// answer reads and probes what the evaluations ask about, in the background, so that none of them waits for it.
func answer(ctx context.Context, view *evaluate.View, watcher *watch.Watcher, log *slog.Logger) {
	prober := &probe.Prober{Wanted: view.Addresses, Sink: func(a probe.Answer) { view.Apply(topology.AddressProbed(a)) }}
	go prober.Run(ctx)

	warn := sync.OnceFunc(func() {
		log.Warn("dependencies that only a ConfigMap names go unseen, for want of the permission to get configmaps")
	})
	go beat.Each(ctx, questionInterval, func() {
		if apierrors.IsForbidden(watcher.ReadConfigMaps(ctx, view.TakeConfigMaps())) {
			warn()
		}
	})
}
