package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
)

func TestWhatIsReadFromTheCacheSaysSo(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Query().Get("resourceVersion") != "0":
			<-r.Context().Done()
		case path.Base(r.URL.Path) == "nodehealths":
			_, _ = io.WriteString(w, `{"items": [{"metadata": {"name": "n1", "resourceVersion": "3"}, "status": {"phase": "Suspect"}}]}`)
		default:
			_, _ = io.WriteString(w, `{"items": []}`)
		}
	}))
	t.Cleanup(api.Close)
	var commands sync.WaitGroup // each waits for etcd in vain
	for args, fails := range map[string]bool{"journal node/n1": false, "journal node/n1 -o json": false, "journal node/n2": true, "explain node/n2": true} {
		commands.Go(func() {
			var out strings.Builder
			root := newRoot()
			root.SetArgs(append(strings.Fields(args), "--kubeconfig", os.DevNull, "--server", api.URL, "-n", "shop"))
			root.SetOut(&out)
			err := root.ExecuteContext(t.Context())
			if got := fmt.Sprint(&out, err); (err != nil) != fails || !strings.Contains(got, "etcd does not answer") || !strings.Contains(got, "API server's cache") {
				t.Errorf("%s gave:\n%s", args, got)
			}
		})
	}
	commands.Wait()
}
