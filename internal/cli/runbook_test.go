package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"suture.dev/suture/api/v1alpha1"
)

// runServer holds the run grow-a, which has the next status after each read. It stores only a patch on the last of them.
// The commands meet a real API server in test/runbooks, where such a race cannot be arranged.
type runServer struct {
	statuses []string
	reads    int
	stored   string
}

func (s *runServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(r.URL.Path, "/selfsubjectreviews"):
		_, _ = fmt.Fprint(w, `{"status": {"userInfo": {"username": "ada"}}}`)
		return
	case !strings.HasSuffix(r.URL.Path, "/runbookruns/grow-a"):
		http.NotFound(w, r)
		return
	case r.Method == http.MethodGet:
		s.reads = min(s.reads+1, len(s.statuses))
	default:
		var patch v1alpha1.RunbookRun
		if _ = json.NewDecoder(r.Body).Decode(&patch); patch.ResourceVersion != fmt.Sprint(len(s.statuses)) {
			w.WriteHeader(http.StatusConflict)
			return
		}
		stored, _ := json.Marshal(patch.Spec)
		s.stored = string(stored)
	}
	_, _ = fmt.Fprintf(w, `{"metadata": {"namespace": "shop", "name": "grow-a", "resourceVersion": "%d"}, "status": %s}`, s.reads, s.statuses[s.reads-1])
}

func TestAWordIsGivenOnlyOnWhatWasRead(t *testing.T) {
	const (
		first   = `{"phase": "AwaitingApproval", "steps": [{"name": "first", "state": "Running"}]}`
		second  = `{"phase": "AwaitingApproval", "steps": [{"name": "first", "state": "Done"}, {"name": "second", "state": "Running"}]}`
		running = `{"phase": "Running", "steps": [{"name": "first", "state": "Running"}]}`
	)
	for _, c := range []struct {
		args         string
		statuses     []string
		says, stores string
	}{
		{"runbook approve grow-a", []string{first, first, first}, "Approved the step first of shop/runbookrun/grow-a, as ada", `[{"step":"first","by":"ada"}]`},
		{"runbook approve runbookrun/grow-a", []string{first, first, second}, "has just gone on to the step second", ""},
		{"runbook approve grow-a", []string{running}, "not waiting for approval, as it is Running", ""},
		{"runbook cancel grow-a", []string{first, first, running}, "Cancelled shop/runbookrun/grow-a", `"cancelled":{"by":"ada"}`},
		{"runbook cancel grow-a", []string{first, first, `{"phase": "Succeeded"}`}, "already ended as Succeeded", ""},
		{"runbook cancel grow-a", []string{`{"phase": "Undoing"}`}, "already undoing", ""},
		{"runbook approve", nil, "name one run", ""},
		{"runbook approve deploy/web", nil, "name one run", ""},
		{"runbook cancel a b", nil, "name one run", ""},
		{"runbook run ../grow", nil, "name one Runbook", ""},
		{"runbook run grow", nil, "lacks Suture's CRDs", ""},
		{"runbook run grow --set size", nil, "--set takes name=value", ""},
		{"runbook run grow --set a=1 --set a=2", nil, `gives "a" twice`, ""},
		{"runbook run grow --set a=" + strings.Repeat("x", v1alpha1.MaxLabelBytes), nil, "4096 bytes at most", ""},
		{"runbook list grow -A", nil, "use -n and not -A", ""},
		{"runbook aprove grow", nil, "unknown command", ""},
		{"approve runbookrun/grow-a", nil, "use: suture runbook approve", ""},
		{"approve grow-a", nil, "use: suture runbook approve", ""},
	} {
		run, out := &runServer{statuses: c.statuses}, &bytes.Buffer{}
		server := httptest.NewServer(run)
		code := Main(t.Context(), append([]string{"--kubeconfig", os.DevNull, "--server", server.URL, "-n", "shop"}, strings.Fields(c.args)...), out, out)
		server.Close()
		if given := c.stores != ""; !strings.Contains(out.String(), c.says) || (code == 0) != given || (run.stored != "") != given || !strings.Contains(run.stored, c.stores) {
			t.Errorf("%.60s stores %q, ends with %d and says: %s", c.args, run.stored, code, out)
		}
	}
}
