package kube_test

import (
	"errors"
	"net/url"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"suture.dev/suture/internal/kube"
)

func TestAPasswordInTheServersURLIsNeverShown(t *testing.T) {
	cluster, err := kube.Connect(&rest.Config{Host: "https://jo:hunter2@127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	for _, failure := range []error{apierrors.NewUnauthorized("no"), &url.Error{Op: "Get", Err: errors.New("refused")}} {
		if said := cluster.Explain("list", kube.Resource{}, failure).Error(); strings.Contains(said, "hunter2") || !strings.Contains(said, "127.0.0.1:1") {
			t.Errorf("it says: %s", said)
		}
	}
	if _, err := kube.Connect(&rest.Config{Host: "https://jo:hunter2@127.0.0.1:port"}); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("of a server that is no URL, it says: %v", err)
	}
}

func TestConnectionsShareOneScheme(t *testing.T) {
	cluster, err := kube.Connect(&rest.Config{Host: "https://127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	if lane, err := cluster.In(kube.RunLane, nil); err != nil || lane.Scheme() != cluster.Scheme() {
		t.Errorf("a lane has its own, or fails: %v", err)
	}
}
