package story

import (
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/stage"
)

// App is a Deployment of the lab's application.
type App = app.Of[*appsv1.Deployment]

// Adjust changes an App before it is created.
type Adjust func(App)

// Declaring gives an App a depends-on annotation.
func Declaring(entries string) Adjust {
	return func(a App) { a.Object.Annotations = map[string]string{v1alpha1.DependsOnAnnotation: entries} }
}

// WithEnv gives an App a variable.
func WithEnv(name, value string) Adjust {
	return func(a App) { container(a).Env = append(container(a).Env, corev1.EnvVar{Name: name, Value: value}) }
}

// WithEnvFrom gives an App all of a ConfigMap.
func WithEnvFrom(configMap string) Adjust {
	source := corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}}
	return func(a App) { container(a).EnvFrom = append(container(a).EnvFrom, source) }
}

// Unprobed takes an App's readiness probe away.
func Unprobed(a App) { container(a).ReadinessProbe = nil }

func container(a App) *corev1.Container { return &a.Object.Spec.Template.Spec.Containers[0] }

// Server launches an App of one replica behind a Service, and waits until it serves.
func (s *Story) Server(name string, adjust ...Adjust) App {
	s.T.Helper()
	server := s.Deployment(name, 1)
	for _, change := range adjust {
		change(server)
	}
	s.Must(server.Create(s.Context()))
	s.Must(server.Expose(s.Context()))
	s.Must(server.AwaitServing(s.Context(), true))
	s.Ready(server, 1, 0)
	return server
}

// Needing makes an App exit whenever a dependency does not serve, or go stale.
func (s *Story) Needing(d app.Dependency, how app.Reaction) Adjust {
	return func(a App) { s.Must(a.Needs(d, how)) }
}

// Clients are Apps of one replica each.
type Clients []App

// Clients launches so many, named prefix-1 and onward, and waits until they are Ready.
func (s *Story) Clients(prefix string, n int, adjust ...Adjust) (clients Clients) {
	s.T.Helper()
	for i := range n {
		client := s.Deployment(fmt.Sprint(prefix, "-", i+1), 1)
		for _, change := range adjust {
			change(client)
		}
		s.Must(client.Create(s.Context()))
		clients = append(clients, client)
	}
	s.AllReady(clients, 0)
	return clients
}

// AllReady waits until each client has been Ready for a time.
func (s *Story) AllReady(clients Clients, readyFor time.Duration) {
	s.T.Helper()
	for _, client := range clients {
		s.Ready(client, 1, 0)
	}
	time.Sleep(readyFor)
}

// InBackOff waits until each client has failed after so many restarts.
func (s *Story) InBackOff(clients Clients, restarts int32) {
	s.T.Helper()
	for _, client := range clients {
		_, err := client.Await(s.Context(), "a long back-off", func(pods []*corev1.Pod) bool {
			return len(pods) == 1 && slices.ContainsFunc(pods[0].Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
				return c.RestartCount >= restarts && c.State.Running == nil
			})
		})
		s.Must(err)
	}
}

// Restarts counts those of a client's one pod.
func (s *Story) Restarts(client App) int32 {
	s.T.Helper()
	pods, err := client.Pods(s.Context())
	s.Must(err)
	return pods[0].Status.ContainerStatuses[0].RestartCount
}

// Blames waits until a workload's record gives a cause and a culprit.
func (s *Story) Blames(a App, cause v1alpha1.Cause, culprit string) v1alpha1.HealthStatus {
	s.T.Helper()
	return s.Record("deployment-"+a.Name, func(h *v1alpha1.WorkloadHealth) bool {
		return h.Status.Cause == cause && h.Status.Culprit.Name == culprit
	}).Status
}

// Healed waits until each client is Healthy, and checks that no attempt on it counted as failed.
func (s *Story) Healed(clients Clients) {
	s.T.Helper()
	s.AllReady(clients, 0)
	for _, client := range clients {
		record := s.Record("deployment-"+client.Name, func(h *v1alpha1.WorkloadHealth) bool { return h.Status.Phase == v1alpha1.Healthy })
		j, err := journal.Decode(record.Annotations[v1alpha1.JournalAnnotation])
		s.Must(err)
		if slices.ContainsFunc(j, func(e model.Entry) bool { return e.Outcome == model.Failed || e.Reason == model.ReasonBadRelease }) {
			s.T.Errorf("%s was blamed:\n%s", client.Name, s.CLI("journal", client.Name))
		}
	}
}

// Evictions gives the pods that Suture has removed so far, by the audit log.
func (s *Story) Evictions() audit.Log {
	s.T.Helper()
	removals, err := s.Removals(s.Context(), stage.User, s.Namespace)
	s.Must(err)
	return removals
}

// Outage waits until there is a shared outage of so many of the story's workloads, and checks that there is no other.
func (s *Story) Outage(workloads int) (outage v1alpha1.GroupHealth) {
	s.T.Helper()
	s.Until("one shared outage", func() bool {
		var list v1alpha1.GroupHealthList
		s.Must(s.Client().List(s.Context(), &list))
		ours := slices.DeleteFunc(list.Items, func(g v1alpha1.GroupHealth) bool {
			return len(g.Status.Affected) == 0 || g.Status.Affected[0].Namespace != s.Namespace
		})
		if len(ours) == 1 {
			outage = ours[0]
		}
		return len(ours) == 1 && len(outage.Status.Affected) == workloads
	})
	return outage
}
