package scrape

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
)

func TestADroppedExporterPortStarvesNoKubelet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		kubelets := fleet("node-", 200, false)
		for i := range kubelets {
			kubelets[i].Address = node1.Address
		}
		w, stop := start(t, collector(t, Options{NodeExporterPort: 9100}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Port() == "9100" {
				<-r.Context().Done()
			}
			pages{"/stats/summary": summaryPage(1, 1, 1, halfFull)}.serve(w, r)
		}).Run, kubelets...)
		time.Sleep(nodeTimeout / 2)
		stop()
		for _, k := range kubelets {
			expect(t, k.Node, w.signals[k.Node].Readings[model.InodeExhaustion], "0.5 kubelet")
			expect(t, k.Node, w.signals[k.Node].Readings[model.TCPRetransmits], "? not answered yet")
		}
	})
}

func TestAnExporterIsWaitedForOnlyWhileItAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delays := make(chan time.Duration, 1)
		measure := collector(t, Options{NodeExporterPort: 9100}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Port() == "9100" {
				_ = ctxwait.For(r.Context(), <-delays)
				_, _ = fmt.Fprintf(w, "%s 0\n%s %d\n", retransmitted, segmentsSent, time.Now().UnixMilli())
			}
		}).watchNode(node1)
		for i, s := range []struct {
			delay, waited time.Duration
			want          string
		}{
			{time.Second, trialGrace, "? not answered yet"}, {time.Second, time.Second, "0 node-exporter"},
			{time.Hour, nodeTimeout, "? did not answer"}, {time.Hour, trialGrace, "? not answered yet"},
		} {
			began := time.Now()
			delays <- s.delay
			expect(t, i, measure(t.Context()).Readings[model.TCPRetransmits], s.want)
			if waited := time.Since(began); waited != s.waited {
				t.Errorf("scrape %d took %v, want %v", i, waited, s.waited)
			}
			time.Sleep(earlyEvery)
		}
	})
}
