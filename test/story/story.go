package story

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/app"
)

// Story is one test, in a namespace of its own. Each of its methods fails the test if it cannot do its part.
type Story struct {
	*Suite
	T         testing.TB
	Namespace string
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Begin makes the story's namespace. If the test fails, it prints what Suture logged about it.
func (s *Suite) Begin(t testing.TB) *Story {
	t.Helper()
	name := notInName.ReplaceAllString(strings.ToLower(strings.TrimPrefix(t.Name(), "Test")), "-")
	story := &Story{Suite: s, T: t, Namespace: fmt.Sprintf("%.40s%x", name, crc32.ChecksumIEEE([]byte(name)))}
	story.Must(s.EnsureNamespace(story.Context(), story.Namespace))
	t.Cleanup(func() {
		for line := range strings.Lines(s.Logs()) {
			if t.Failed() && strings.Contains(line, story.Namespace) {
				t.Log(strings.TrimSpace(line))
			}
		}
	})
	return story
}

// In gives the same test in another namespace, which it does not make.
func (s *Story) In(namespace string) *Story {
	return &Story{Suite: s.Suite, T: s.T, Namespace: namespace}
}

// Leave deletes the story's namespace, so that its pods are no part of a later story.
func (s *Story) Leave() {
	s.T.Helper()
	s.Kubectl("delete", "namespace", s.Namespace)
}

// Context bounds one step.
func (s *Story) Context() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), s.Patience)
	s.T.Cleanup(cancel)
	return ctx
}

// Must ends the test on an error.
func (s *Story) Must(err error) {
	s.T.Helper()
	if err != nil {
		s.T.Fatal(err)
	}
}

// Until waits for a condition. One that is costly to check, as by running a program, is checked less often, so that waiting stories do not slow the rest.
func (s *Story) Until(what string, met func() bool) {
	s.T.Helper()
	check := func(context.Context) (bool, error) {
		began := time.Now()
		if met() {
			return true, nil
		}
		time.Sleep(min(4*time.Since(began), 2*time.Second))
		return false, nil
	}
	if wait.PollUntilContextCancel(s.Context(), 250*time.Millisecond, true, check) != nil {
		s.T.Fatalf("waited in vain for %s", what)
	}
}

// Given applies manifests, in which NAMESPACE stands for the story's.
func (s *Story) Given(manifests string) {
	s.T.Helper()
	s.Must(s.Apply(s.Context(), []byte(strings.ReplaceAll(manifests, "NAMESPACE", s.Namespace))))
}

// Policy applies a HealingPolicy for the whole namespace, with more fields of its spec in YAML's flow
// style, and waits until Suture has taken it in.
func (s *Story) Policy(fields string) {
	s.T.Helper()
	s.Given(`{apiVersion: suture.dev/v1alpha1, kind: HealingPolicy, metadata: {name: all, namespace: NAMESPACE}, spec: {selector: {}, ` + fields + `}}`)
	s.Kubectl("wait", "healingpolicy/all", "--for=condition=Ready", "--timeout="+s.Patience.String())
}

// Deployment builds a Deployment, to be adjusted and then launched.
func (s *Story) Deployment(name string, replicas int32) app.Of[*appsv1.Deployment] {
	return app.Deployment(s.Cluster, s.Namespace, name, replicas)
}

// Workload is a lab workload of any kind.
type Workload interface {
	Create(context.Context) error
	AwaitReady(context.Context, int) ([]*corev1.Pod, error)
}

// Launch creates a workload, and gives its pods once they have been Ready for a time.
func (s *Story) Launch(w Workload, replicas int, readyFor time.Duration) []*corev1.Pod {
	s.T.Helper()
	s.Must(w.Create(s.Context()))
	return s.Ready(w, replicas, readyFor)
}

// Ready gives a workload's pods once so many have been Ready for a time. That time is the very condition, not a guess.
func (s *Story) Ready(w Workload, replicas int, readyFor time.Duration) []*corev1.Pod {
	s.T.Helper()
	pods, err := w.AwaitReady(s.Context(), replicas)
	s.Must(err)
	time.Sleep(readyFor)
	return pods
}

// Says checks that a text holds each of some words.
func (s *Story) Says(text string, words ...string) {
	s.T.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			s.T.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

// Same checks that something is as it should be.
func Same[T comparable](s *Story, what string, got, want T) {
	s.T.Helper()
	if got != want {
		s.T.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
