package demo

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/app"
)

// launchDatabase starts a database and its clients. They carry no annotation: only their env names it.
func (s *show) launchDatabase(ctx context.Context) error {
	s.db = s.deployment("db", 1)
	if err := errors.Join(s.db.Create(ctx), s.db.Expose(ctx), s.db.AwaitServing(ctx, true)); err != nil {
		return err
	}
	for _, name := range []string{"billing", "orders", "search"} {
		client := s.deployment(name, 1)
		container := &client.Object.Spec.Template.Spec.Containers[0]
		container.Env = append(container.Env, corev1.EnvVar{Name: "DATABASE_URL", Value: "postgres://db:5432/" + name})
		if err := errors.Join(client.Needs(s.db, app.Exits), client.Create(ctx)); err != nil {
			return err
		}
		s.clients = append(s.clients, client.Workload)
	}
	return s.awaitClients(ctx)
}

func (s *show) awaitClients(ctx context.Context) error {
	for _, client := range s.clients {
		if _, err := client.AwaitReady(ctx, 1); err != nil {
			return err
		}
	}
	return nil
}

func (s *show) databaseDown(ctx context.Context) error {
	s.title("A database goes down: a restart would not help yet")
	if err := s.command(ctx, "graph", "-n", namespace); err != nil {
		return err
	}
	s.sayf("Someone scales db to zero, and its three clients begin to crash.")
	if err := s.db.Scale(ctx, 0); err != nil {
		return err
	}
	for _, client := range s.clients {
		if err := s.follow(ctx, client.Name, model.ReasonDependencyDown); err != nil {
			return err
		}
	}
	return nil
}

func (s *show) databaseBack(ctx context.Context) error {
	s.title("The database returns: now a restart will help")
	s.sayf("With each crash, the kubelet waits twice as long before it starts a client again.")
	for _, client := range s.clients {
		if _, err := client.Await(ctx, "a long back-off", func(pods []*corev1.Pod) bool { return slices.ContainsFunc(pods, waitsLong) }); err != nil {
			return err
		}
	}
	removals, err := s.removals(ctx)
	if err != nil {
		return err
	}
	s.sayf("Its wait is now 40 s, and would grow to five minutes. Suture has evicted %d pods so far. db comes back.", len(removals))
	returned := time.Now()
	if err := errors.Join(s.db.Scale(ctx, 1), s.awaitClients(ctx)); err != nil {
		return err
	}
	s.sayf("All three clients are Ready, %s later: one canary went first, and then the others.", model.Span(time.Since(returned)))
	return s.command(ctx, "journal", "-n", namespace, s.clients[0].Name)
}

func waitsLong(p *corev1.Pod) bool {
	return slices.ContainsFunc(p.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.RestartCount >= 3 && c.State.Running == nil })
}
