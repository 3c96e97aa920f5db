package operator

import (
	"log/slog"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestProfilesAreServedOnTheLoopbackAloneAndWithoutTheCommandLine(t *testing.T) {
	var log strings.Builder
	r := &replica{Options: Options{Log: slog.New(slog.NewTextHandler(&log, nil))}}
	for _, r.ProfileAddress = range []string{":0", "0.0.0.0:0", "[::]:0", "localhost:0", "127.0.0.1"} {
		if _, err := r.serveProfiles(t.Context()); err == nil {
			t.Errorf("%s was taken", r.ProfileAddress)
		}
	}
	r.ProfileAddress = "127.0.0.1:0"
	stop, err := r.serveProfiles(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	site := regexp.MustCompile(`http://\S+`).FindString(log.String())
	for page, want := range map[string]int{"heap": http.StatusOK, "cmdline": http.StatusNotFound} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, site+page, http.NoBody)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if _ = reply.Body.Close(); reply.StatusCode != want {
			t.Errorf("%s gave %s", page, reply.Status)
		}
	}
}
