package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/tell/signals"
)

func TestExplainShowsWhatTheLeaderHasMeasuredAndNoOneElse(t *testing.T) {
	subject := model.Subject{Kind: model.KindNode, Name: "n1"}
	seen := topology.NodeSeen{Node: model.Node{Ref: model.Ref{Subject: subject, UID: "1"}, Ready: true}}
	leader := evaluate.NewView()
	leader.Apply(seen)
	leader.Apply(topology.NodeMeasured{Node: "n1", Signals: model.Signals{Readings: map[model.Dimension]model.Reading{
		model.InodeExhaustion: model.Known(0.425, time.Now(), "kubelet"),
	}}})
	leader.Apply(topology.EtcdMeasured{P99: model.Known(1.5, time.Now(), "API server")})
	replica := httptest.NewServer(signals.Handler("leader", leader))
	defer replica.Close()

	for holder, want := range map[string][]string{
		"leader":    {"The control plane is sick: etcd takes", "42.5%", "1.5s"},
		"successor": {"no running replica has measured it", "Not seen: the leader's live signals"},
	} {
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"metadata": {"annotations": {"suture.dev/signals-address": %q}}, "spec": {"holderIdentity": %q, "renewTime": %q}}`,
				replica.Listener.Addr(), holder, time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"))
		}))
		t.Cleanup(api.Close)
		cluster, err := kube.Connect(&rest.Config{Host: api.URL})
		if err != nil {
			t.Fatal(err)
		}
		s := newSurvey(cluster, nil, false)
		s.view.Apply(seen)
		doc, err := s.explain(t.Context(), subject)
		if err != nil {
			t.Fatal(err)
		}
		for _, words := range want {
			if !strings.Contains(doc.Text(), words) {
				t.Errorf("the holder is %s, and %q is not in:\n%s", holder, words, doc.Text())
			}
		}
	}
}
