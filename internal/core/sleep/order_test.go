package sleep_test

import (
	"fmt"
	"testing"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/kube"
)

func service(name string) model.Subject {
	return model.Subject{Kind: model.KindService, Namespace: namespace, Name: name}
}

// serve makes a Deployment, behind a Service of its name.
func (b *rig) serve(name, needs string) {
	b.put(kube.Deployments, name, fmt.Sprintf("metadata: {annotations: {suture.dev/depends-on: %q}}, spec: {replicas: 1, template: {metadata: {labels: {app: %s}}}}", needs, name))
	b.stand(topology.ServiceSeen{Ref: model.Ref{Subject: service(name)}, Selector: map[string]string{"app": name}})
}

func TestEachWakesOnceWhatItNeedsServesOrHasHadItsTime(t *testing.T) {
	b := newRig(t)
	b.serve("api", "db")
	b.serve("db", "")
	b.serve("web", "api")
	b.schedule("nights", nights)
	b.at("20:00")
	b.at("08:00")
	b.expect("api=0* db=1 web=0*")
	b.says("nights", "Reconciling Waking")

	b.stand(topology.SliceSeen{Service: service("db"), Name: "db", Serving: 1})
	b.after(time.Second)
	b.expect("api=1 db=1 web=0*")
	b.after(policy.WakeWait - time.Second)
	b.expect("api=1 db=1 web=0*")
	b.after(time.Second)
	b.expect("api=1 db=1 web=1")
}

func TestNothingWaitsForWhatWillNotWakeOrForItself(t *testing.T) {
	b := newRig(t)
	b.serve("api", "db, cache")
	b.serve("db", "")
	b.serve("cache", "")
	b.schedule("nights", nights)
	b.schedule("late", `weekdays: "*", sleepAt: "20:00", wakeUpAt: "11:00", includeRef: [{apiVersion: apps/v1, kind: Deployment, name: db}]`)
	b.at("20:00")
	b.refuses = func(m model.Move) string { return map[string]string{"cache": "no"}[m.Target.Name] }
	b.at("08:00")
	b.expect("api=1 cache=0* db=0*")

	b = newRig(t)
	const ring = 2 * policy.SleepBatch
	for i := range ring {
		b.serve(fmt.Sprint("app-", i), fmt.Sprint("app-", (i+1)%ring))
	}
	b.schedule("nights", nights)
	b.at("20:00")
	b.at("08:00")
	b.says("nights", "Ready Awake")
}
