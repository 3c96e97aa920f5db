//go:build e2e

package lab_test

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/lab/app"
)

// play is one scenario's Deployment of one pod, not yet created.
type play struct {
	tracer
	cluster    app.Cluster
	deployment app.Of[*appsv1.Deployment]
	spec       *corev1.PodSpec
}

func (p *play) do(err error) { p.t.Helper(); must(p.t, err) }

func (p *play) create() { p.do(p.deployment.Create(p.ctx)) }

func (p *play) untilReady() { p.until("app:running", "ready=true") }

func (p *play) replacePod() { p.do(p.client.Delete(p.ctx, p.pod)) }

var scenarios = map[string]func(*play){
	"wedge": func(p *play) {
		p.create()
		p.untilReady()
		p.do(p.Wedge(p.pod))
		p.until("app:running", "ready=false")
		p.do(p.Cure(p.pod))
		p.untilReady()
		p.do(p.Wedge(p.pod))
		p.until("app:running", "ready=false")
		p.replacePod()
		p.untilReady()
	},
	"crash-loop": func(p *play) {
		p.create()
		p.untilReady()
		p.do(p.CrashLoop(p.pod))
		p.until("down restarts=2")
		p.replacePod()
		p.untilReady()
	},
	"crash-all": func(p *play) {
		p.do(p.CrashAll())
		p.create()
		p.until("down restarts=2")
		p.do(p.Mend())
		p.untilReady()
	},
	"die-after": func(p *play) {
		p.do(p.DieAfter(10 * time.Second))
		p.create()
		p.until("restarts=2", "ready=true")
	},
	"slow-start": func(p *play) {
		p.do(p.SlowStart(10 * time.Second))
		p.create()
		p.untilReady()
	},
	"startup-probe": func(p *play) {
		p.spec.Containers[0].StartupProbe = app.Probe()
		p.spec.Containers[0].StartupProbe.FailureThreshold = 60
		p.spec.Containers[0].ReadinessProbe.InitialDelaySeconds = 20
		p.do(p.SlowStart(10 * time.Second))
		p.create()
		p.untilReady()
	},
	"bad-release": func(p *play) {
		p.deployment.Object.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		p.create()
		p.untilReady()
		p.do(p.deployment.Release(p.ctx, app.ExitsAtOnce))
		p.until("down restarts=2")
		p.do(p.deployment.Release(p.ctx, app.Good))
		p.untilReady()
	},
	"missing-command": func(p *play) {
		p.spec.Containers[0].Command = app.MissingCommand.Command()
		p.create()
		p.until("down restarts=2")
	},
	"missing-image": func(p *play) {
		p.spec.Containers[0].Image = "127.0.0.1:1/none"
		p.create()
		p.until("ImagePullBackOff")
	},
	"init-and-sidecar": func(p *play) {
		sidecar := app.Container("sidecar")
		sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		p.spec.InitContainers = []corev1.Container{sidecar, app.Container("init", "sleep", "10")}
		p.create()
		p.untilReady()
	},
	"chain":    chain,
	"stale":    staleConnections,
	"no-probe": databaseWithNoProbe,
	"mesh":     meshSidecar,
	"init-loop": func(p *play) {
		p.spec.InitContainers = []corev1.Container{app.Container("init", "false")}
		p.create()
		p.until("down restarts=2")
	},
}
