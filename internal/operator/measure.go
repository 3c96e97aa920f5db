package operator

import (
	"context"
	"net/netip"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/reach"
	"suture.dev/suture/internal/sense/scrape"
)

// Sources say where the fault vector is measured.
type Sources = scrape.Options

// A measurer is given where the webhooks are served, to tell of that with its sources.
type measurer func(ctx context.Context, view *evaluate.View, admission netip.AddrPort)

// prepareToMeasure checks the flags before the cluster is called. What it gives starts the scrapes and the
// kubelet checks in the background, so that no evaluation waits for them.
func prepareToMeasure(cluster *kube.Cluster, o Options) (start measurer, err error) {
	collector, err := scrape.New(cluster.Config, o.Sources, o.Log)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, view *evaluate.View, admission netip.AddrPort) {
		view.Describe(func(kubelets []model.Kubelet) model.Setup {
			return model.Setup{Release: kube.Version, Namespaces: o.Namespaces, Sleep: o.Sleep, Admission: admission.String(), Sources: collector.Sources(kubelets)}
		})
		go collector.Run(ctx, view)
		go (&reach.Checker{Kubelets: view.Kubelets, Sink: view.Apply}).Run(ctx)
	}, nil
}
