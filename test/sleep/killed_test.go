//go:build e2e

package sleep_test

import (
	"encoding/pem"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

// fate is what befalls the leader at a write.
type fate int

const (
	spared fate = iota
	// diesBefore the API server has heard of the write.
	diesBefore
	// diesAfter the API server has answered, and never hears the answer.
	diesAfter
)

// write is one of Suture's in the story's namespace, other than an Event.
type write struct {
	// Object is as in deployments/web, or sleepinfos/nights/status.
	Object string
	DryRun bool
	// Stored counts the writes to that object that have landed before.
	Stored int
}

// gallows stands between a lone leader and the API server, and lets its writes by one at a time. A webhook could not do this:
// the API server gives up a write whose caller has died, so no reply would ever be lost.
type gallows struct {
	s        *story.Story
	proxy    *httputil.ReverseProxy
	env      []string
	flags    []string
	sentence func(write) fate

	mu      sync.Mutex
	leader  *stage.Replica
	dead    bool
	stored  map[string]int
	victims []write
}

// erect replaces the suite's replica, until the story ends.
func erect(s *story.Story, sentence func(write) fate) *gallows {
	s.T.Helper()
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(s.Config()))
	s.Must(err)
	target, err := url.Parse(s.Config().Host)
	s.Must(err)
	g := &gallows{s: s, sentence: sentence, stored: map[string]int{}, proxy: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}}
	server := httptest.NewUnstartedServer(g)
	server.EnableHTTP2, server.Config.ErrorLog = true, g.proxy.ErrorLog
	server.StartTLS()

	config, err := clientcmd.LoadFromFile(s.OwnKubeconfig)
	s.Must(err)
	for _, c := range config.Clusters {
		c.Server, c.CertificateAuthorityData = server.URL, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	}
	kubeconfig := filepath.Join(s.T.TempDir(), "kubeconfig")
	s.Must(clientcmd.WriteToFile(*config, kubeconfig))
	// With its directory and its address it leads again at once. Neither holds anything of sleep.
	g.env, g.flags = []string{"KUBECONFIG=" + kubeconfig}, []string{"--state-dir", s.T.TempDir(), "--ring-address", story.FreeAddress(s.T, s)}

	s.Must(s.Replica.Terminate(s.Context()))
	s.T.Cleanup(func() {
		_ = g.leader.Terminate(s.Context()) // it may be dead, if the story has failed
		server.Close()
		s.Must(s.StartLeader(s.Context()))
	})
	g.revive()
	return g
}

// revive holds the lock, so that no write comes before it is known whom to kill.
func (g *gallows) revive() {
	g.mu.Lock()
	defer g.mu.Unlock()
	var err error
	g.leader, err = g.s.StartWith(g.s.Context(), g.env, g.flags...)
	g.s.Must(err)
	g.dead = false
}

func (g *gallows) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, object, ours := strings.Cut(r.URL.Path, "/namespaces/"+g.s.Namespace+"/")
	if !ours || r.Method == http.MethodGet || strings.HasPrefix(object, "events") {
		g.proxy.ServeHTTP(w, r)
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.dead || r.Context().Err() != nil {
		return
	}
	call := write{Object: object, DryRun: r.URL.Query().Has("dryRun"), Stored: g.stored[object]}
	verdict, reply := g.sentence(call), httptest.NewRecorder()
	if verdict != diesBefore {
		if g.proxy.ServeHTTP(reply, r); reply.Code < http.StatusMultipleChoices && !call.DryRun {
			g.stored[object]++
		}
	}
	// A write that was refused has no reply worth losing.
	if verdict == diesBefore || verdict == diesAfter && reply.Code < http.StatusMultipleChoices {
		g.leader.Kill()
		g.dead, g.victims = true, append(g.victims, call)
		return
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // the caller may have given up
}

func (g *gallows) fell() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.dead
}

// until revives each leader that dies, until one lives to see a condition. It gives the writes at which they died.
func (g *gallows) until(what string, met func() bool) (victims []write) {
	g.s.T.Helper()
	for {
		g.s.Until("a leader to die, or "+what, func() bool { return g.fell() || met() })
		if !g.fell() {
			break
		}
		g.revive()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	victims, g.victims = g.victims, nil
	return victims
}

// standsAt is true once the SleepInfo's status gives a reason for its present spec.
func standsAt(s *story.Story, reason model.Reason) func() bool {
	return func() bool {
		var info kubegreen.SleepInfo
		s.Must(s.Client().Get(s.Context(), client.ObjectKey{Namespace: s.Namespace, Name: nights}, &info))
		ready := meta.FindStatusCondition(info.Status.Conditions, v1alpha1.ConditionReady)
		return ready != nil && ready.Reason == string(reason) && info.Status.ObservedGeneration == info.Generation
	}
}

// diedAtEach checks that leaders died at real writes to each object, to the record and to the status.
func diedAtEach(s *story.Story, victims []write) {
	s.T.Helper()
	for _, object := range []string{"deployments/api", "deployments/web", "statefulsets/db", "cronjobs/report", "kilns/kiln", "sleeprecords", "sleepinfos"} {
		if !slices.ContainsFunc(victims, func(w write) bool { return strings.HasPrefix(w.Object, object) && !w.DryRun }) {
			s.T.Errorf("no leader died at a write to %s, but only at %v", object, victims)
		}
	}
}

func TestKilledBetweenAnyTwoWritesSutureStillRestoresEveryObjectExactly(t *testing.T) {
	slow(t)
	for name, when := range map[string]fate{"before it lands": diesBefore, "with the reply lost": diesAfter} {
		t.Run(name, func(t *testing.T) {
			s := suite.Begin(t)
			before, began, tried := furnish(s), time.Now(), map[write]bool{}
			g := erect(s, func(w write) fate {
				if again := tried[w]; again && (when == diesBefore || w.DryRun) {
					return spared
				}
				tried[w] = true
				return when
			})

			schedule(s, nights, kubegreen.Asleep, everything)
			falling := g.until("all to sleep", standsAt(s, model.ReasonAsleep))
			story.Same(s, "the objects", roll(s), allAsleep)
			diedAtEach(s, falling)

			turn(s, nights, kubegreen.Awake)
			waking := g.until("all to wake", standsAt(s, model.ReasonAwake))
			story.Same(s, "the objects", portrait(s), before)

			s.Kubectl("delete", "sleepinfo", nights)
			waking = append(waking, g.until("the record to go", func() bool { return !remembered(s) })...)
			diedAtEach(s, waking)
			story.Same(s, "the objects", portrait(s), before)
			for name := range sleepers(s) {
				awaitChanges(s, name, 2)
			}
			t.Logf("measured: %d leaders died on the way to sleep and %d on the way back, in %s", len(falling), len(waking), model.Span(time.Since(began)))
		})
	}
}

// Here no successor finishes going to sleep, and none has a SleepInfo to tell it where to look.
func TestACrashPartWayLosesNoOriginalThoughTheSleepInfoIsThenDeleted(t *testing.T) {
	slow(t)
	s := suite.Begin(t)
	before := furnish(s)
	var left atomic.Int32
	g := erect(s, func(w write) fate {
		if !w.DryRun && !strings.HasPrefix(w.Object, "sleep") && left.Add(-1) == 0 {
			return diesAfter
		}
		return spared
	})
	for writes := 1; writes <= len(sleepers(s)); writes++ {
		left.Store(int32(writes))
		schedule(s, nights, kubegreen.Asleep, everything)
		s.Until("the leader to die", g.fell)
		story.Same(s, "those asleep", strings.Count(roll(s), "z"), writes)
		s.Kubectl("delete", "sleepinfo", nights)
		g.revive()
		restored(s, before)
	}
}
