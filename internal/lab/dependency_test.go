//go:build e2e

package lab_test

import (
	"context"
	"slices"
	"time"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
)

// chain has the pod need an API that needs a database.
func chain(p *play) {
	db := app.StatefulSet(p.cluster, p.Namespace, "chain-db", 1)
	api := app.Deployment(p.cluster, p.Namespace, "chain-api", 1)
	p.do(api.Needs(db, app.Exits))
	p.do(p.Needs(api, app.GoesStale))
	p.do(db.Create(p.ctx))
	p.do(api.Create(p.ctx))
	p.do(api.AwaitServing(p.ctx, true))
	p.create()
	p.untilReady()

	p.do(db.Scale(p.ctx, 0))
	scaled := time.Now()
	p.do(db.AwaitServing(p.ctx, false))
	p.t.Logf("the database stopped serving %s after it was scaled to zero", time.Since(scaled))
	p.until("app:running", "ready=false")
	p.do(db.Scale(p.ctx, 1))
	p.do(api.AwaitServing(p.ctx, true))
	p.replacePod()
	p.untilReady()
}

func staleConnections(p *play) {
	db, err := app.Outside(p.cluster, "db")
	p.do(err)
	defer func() { p.do(db.Close()) }()
	p.do(p.Needs(db, app.GoesStale))
	p.do(db.Stop())
	p.create()
	p.until("app:running", "ready=false")
	p.do(db.Start())
	p.untilReady()

	p.do(db.Stop())
	p.until("app:running", "ready=false")
	p.do(db.Start())
	p.since = time.Now() // the state must settle anew
	p.until("app:running", "ready=false")
	p.replacePod()
	p.untilReady()
}

func databaseWithNoProbe(p *play) {
	db := app.Deployment(p.cluster, p.Namespace, "no-probe-db", 1)
	db.Object.Spec.Template.Spec.Containers[0].ReadinessProbe = nil
	p.do(db.SlowStart(20 * time.Second))
	p.do(db.Expose(p.ctx))
	p.do(db.Create(p.ctx))
	p.awaitEndpoint(db.Name)
	if db.Serves() {
		p.t.Error("the database serves before its delay is over")
	}
	p.do(db.AwaitServing(p.ctx, true))
	p.do(p.Needs(db, app.Exits))
	p.create()
	p.untilReady()

	p.do(db.CrashAll())
	crashed := time.Now()
	p.do(db.AwaitServing(p.ctx, false))
	p.t.Logf("the database stopped serving %s after it was told to crash", time.Since(crashed))
	p.until("down restarts=2")
}

func meshSidecar(p *play) {
	mesh := app.New(p.cluster, p.Namespace, "proxies")
	mesh.Sidecar(p.spec, "istio-proxy")
	p.create()
	p.until("istio-proxy:running last=none restarts=0 started=true ready=true", "app:running last=none restarts=0 started=true ready=true")
	p.do(mesh.CrashAll())
	p.until("istio-proxy:down restarts=2", "app:running", "ready=true")
}

func (p *play) awaitEndpoint(service string) {
	p.do(wait.PollUntilContextCancel(p.ctx, 200*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var list discoveryv1.EndpointSliceList
		err := p.client.List(ctx, &list, client.InNamespace(p.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service})
		return slices.ContainsFunc(list.Items, func(slice discoveryv1.EndpointSlice) bool {
			return len(slice.Ports) == 1 && len(slice.Endpoints) == 1 && *slice.Endpoints[0].Conditions.Ready
		}), err
	}))
}
