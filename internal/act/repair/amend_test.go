package repair_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/client-go/rest"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/act/repair"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

// The chart's admission policy refuses any other, and it judges dry runs too.
func TestEachPatchThatPutsToSleepSavesAState(t *testing.T) {
	const web = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","uid":"u","resourceVersion":"1"},"spec":{"replicas":3}}`
	patches := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := []byte(web)
		if r.Method == http.MethodPatch {
			patch, _ := io.ReadAll(r.Body)
			patches <- string(patch)
			reply, _ = jsonpatch.MergePatch(reply, patch)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(reply)
	}))
	defer server.Close()
	cluster, err := kube.Connect(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}

	_, err = repair.API{Cluster: cluster}.Amend(t.Context(), model.Action{
		Op: model.Patch, Target: model.Ref{Subject: model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}, APIVersion: "apps/v1", UID: "u"},
		Edit: &model.Edit{
			Resource: "deployments", Changes: []v1alpha1.Change{{Path: "/spec/replicas", From: "3", To: "0"}},
			Save: &model.Saved{SleepInfo: "nights", Kind: model.KindDeployment},
		},
	})
	if err != nil || len(patches) != 2 {
		t.Fatalf("there were %d patches: %v", len(patches), err)
	}
	for range 2 {
		if patch := <-patches; !strings.Contains(patch, `"replicas":0`) || !strings.Contains(patch, `[{\"path\":\"/spec/replicas\",\"awake\":3,\"asleep\":0}]`) {
			t.Errorf("a patch is %s", patch)
		}
	}
}
