package strain

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const (
	lease    = "/apis/coordination.k8s.io/v1/namespaces/suture-system/leases/suture"
	eviction = "/api/v1/namespaces/shop/pods/web/eviction"
)

func call(ctx context.Context, through http.RoundTripper, url string) string {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, http.NoBody)
	response, err := through.RoundTrip(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func TestOnlyTheControlPlanesOwnFailuresAreStrain(t *testing.T) {
	for name, c := range map[string]struct {
		path string
		code int
		body string
		want sign
	}{
		"flow control":       {eviction, 429, "Too many requests, please try again later.", throttled},
		"etcd":               {eviction, 500, "etcdserver: request timed out", failing},
		"a balancer":         {eviction, 503, strings.Repeat("long ", peekBytes), failing},
		"a timeout":          {lease, 504, "Timeout: request did not complete", late},
		"a hang-up":          {path: eviction, want: away},
		"a budget":           {eviction, 429, "Cannot evict pod as it would violate the pod's disruption budget.", none},
		"two budgets":        {eviction, 500, "This pod has more than one PodDisruptionBudget", none},
		"a refusal":          {eviction, 429, `admission webhook \"a\" denied the request: not now`, none},
		"a dead webhook":     {eviction, 500, `Internal error occurred: failed calling webhook \"a\"`, none},
		"perhaps a slow one": {eviction, 504, "Timeout: request did not complete", none},
		"a watch":            {lease + "?watch=true", 504, "Timeout: Too large resource version", none},
		"a conflict":         {lease, 409, "the object has been modified", none},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if c.code == 0 {
				panic(http.ErrAbortHandler)
			}
			w.WriteHeader(c.code)
			_, _ = io.WriteString(w, c.body)
		}))
		m := newMonitor()
		for i := range signsOfStrain {
			if m.Sick() {
				t.Errorf("%s: it is sick after %d calls", name, i)
			}
			if body := call(t.Context(), m.Observe(server.Client().Transport), server.URL+c.path); body != c.body {
				t.Errorf("%s: the caller read %q", name, body)
			}
		}
		if got := m.State().Sick; got != string(c.want) {
			t.Errorf("%s: the words are %q", name, got)
		}
		server.Close()
	}
}
