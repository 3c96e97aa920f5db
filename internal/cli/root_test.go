package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
)

func runAgainst(ctx context.Context, api http.HandlerFunc, line string) (code int, stderr string) {
	server := httptest.NewServer(api)
	defer server.Close()
	var out, errs strings.Builder
	code = Main(ctx, append([]string{"--kubeconfig", os.DevNull, "--server", server.URL}, strings.Fields(line)...), &out, &errs)
	return code, errs.String()
}

func emptyCluster(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprint(w, `{"metadata": {}, "items": []}`)
}

func TestANamespaceThatWasOnlyAssumedIsNamed(t *testing.T) {
	for line, named := range map[string]bool{
		"diagnose": true, "status": true, "runbook list": true, "status -A": false, "status -n default": false, "status -o json": false,
	} {
		if code, stderr := runAgainst(t.Context(), emptyCluster, line); code != 0 || strings.Contains(stderr, "namespace default alone") != named {
			t.Errorf("%s ends with %d, and says: %s", line, code, stderr)
		}
	}
}

func TestAnInterruptIsToldInPlainWords(t *testing.T) {
	ctx, interrupt := context.WithCancelCause(t.Context())
	defer interrupt(nil)
	hang := func(_ http.ResponseWriter, r *http.Request) {
		interrupt(errors.New("interrupt signal received"))
		<-r.Context().Done()
	}
	if code, stderr := runAgainst(ctx, hang, "status -A"); code != 1 || stderr != "error: interrupted before it was done\n" {
		t.Errorf("it ends with %d, and says: %s", code, stderr)
	}
}
