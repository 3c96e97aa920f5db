package install

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/kube"
)

func TestAnInterruptedWaitSaysThatAllIsApplied(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		interrupt()
		http.NotFound(w, r)
	}))
	defer api.Close()
	cluster, err := kube.Connect(&rest.Config{Host: api.URL})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := AwaitReplicas(ctx, cluster, time.Hour); err == nil || !strings.Contains(err.Error(), "all is applied, and the wait") {
		t.Errorf("it gives %v", err)
	}
}
