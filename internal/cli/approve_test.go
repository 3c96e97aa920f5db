package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// rackServer holds the record of rack a. It gives the reasons in turn, and stores only a patch on the last of them.
type rackServer struct {
	reasons []model.Reason
	reads   int
	stored  string
}

func (s *rackServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(r.URL.Path, "/selfsubjectreviews"):
		_, _ = fmt.Fprint(w, `{"status": {"userInfo": {"username": "ada\u001b[2J"}}}`)
		return
	case !strings.HasSuffix(r.URL.Path, "/grouphealths/rack-a"):
		w.WriteHeader(http.StatusNotFound)
		return
	case r.Method == http.MethodGet:
		s.reads++
	default:
		var patch metav1.PartialObjectMetadata
		if _ = json.NewDecoder(r.Body).Decode(&patch); patch.ResourceVersion != "" && patch.ResourceVersion != fmt.Sprint(len(s.reasons)) {
			w.WriteHeader(http.StatusConflict)
			return
		}
		s.stored = patch.Annotations[v1alpha1.ApprovalAnnotation]
	}
	_, _ = fmt.Fprintf(w, `{"metadata": {"name": "rack-a", "resourceVersion": "%d"},
		"status": {"reason": %q, "affected": [{"kind": "Node", "name": "n1"}, {"kind": "Node", "name": "n2"}]}}`, s.reads, s.reasons[s.reads-1])
}

func TestApprove(t *testing.T) {
	waiting := []model.Reason{model.ReasonAwaitingApproval}
	for _, c := range []struct {
		args    string
		reasons []model.Reason
		says    string
		lasts   time.Duration
	}{
		{"rack/a", waiting, "- node/n1\n- node/n2\n", usualApproval},
		{"rack a --for 24h", waiting, "as ada [2J.", 24 * time.Hour},
		{"a", slices.Repeat(waiting, 2), "Approved CORDON_RACK on rack/a", usualApproval},
		{"a", append(waiting, model.ReasonHealthy), "not waiting for approval, as its reason is Healthy", 0},
		{"b", waiting, "no record of trouble with rack/b", 0},
		{"a --for 25h", waiting, "--for must be", 0},
		{"node/a", waiting, "name one rack", 0},
		{"rack a b", waiting, "name one rack", 0},
		{"", waiting, "name one rack", 0},
	} {
		rack, out := &rackServer{reasons: c.reasons}, &bytes.Buffer{}
		server := httptest.NewServer(rack)
		code := Main(t.Context(), append([]string{"--kubeconfig", os.DevNull, "--server", server.URL, "approve"}, strings.Fields(c.args)...), out, out)
		server.Close()
		if !strings.Contains(out.String(), c.says) || (code == 0) != (c.lasts > 0) || (rack.stored != "") != (c.lasts > 0) {
			t.Errorf("approve %s stores %q, ends with %d and says: %s", c.args, rack.stored, code, out)
		}
		var a model.Approval
		if c.lasts > 0 && (json.Unmarshal([]byte(rack.stored), &a) != nil || a.Version != model.ApprovalVersion || a.Action != model.StepCordonRack ||
			!slices.Equal(a.Nodes, []string{"n1", "n2"}) || time.Until(a.Expires).Round(time.Minute) != c.lasts) {
			t.Errorf("approve %s stores %s", c.args, rack.stored)
		}
	}
}
