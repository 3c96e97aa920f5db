//go:build e2e

package lab_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/lab/app"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/internal/lab/cluster"
)

const evictorManifests = `
# A document of comments alone is passed over.
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: evictor}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: evictor}
rules: [{apiGroups: [""], resources: [pods/eviction], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: evictor}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: evictor}
subjects: [{kind: ServiceAccount, name: evictor, namespace: default}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: notes.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Note, plural: notes}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
apiVersion: example.test/v1
kind: Note
metadata: {name: follows-its-definition}
`

const webhookManifest = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: refuse}
webhooks:
- name: refuse.example.test
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %q, caBundle: %q}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]
`

func TestCallersTreatBothKindsAlike(t *testing.T) {
	for _, kind := range []cluster.Kind{cluster.Simulated, cluster.Real} {
		t.Run(kind.String(), func(t *testing.T) {
			c := start(t, kind)
			t.Run("audit", func(t *testing.T) { testAudit(t, c) })
			t.Run("freeze", func(t *testing.T) { testFreeze(t, c) })
			if kind == cluster.Simulated {
				t.Run("webhook", func(t *testing.T) { testWebhook(t, c) })
			}
			must(t, c.Stop())
			if _, err := os.Stat(c.Dir()); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s is still there after Stop: %v", c.Dir(), err)
			}
		})
	}
}

func testAudit(t *testing.T, c *cluster.Cluster) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, c.Apply(ctx, []byte(evictorManifests)))
	db := app.StatefulSet(c, "default", "db", 1)
	must(t, db.Create(ctx))
	pods, err := db.AwaitReady(ctx, 1)
	must(t, err)
	must(t, db.Wedge(pods[0]))

	evictor, began := clientOf(t, c, "evictor"), time.Now()
	evict := evictor.SubResource("eviction")
	if err := evictor.List(ctx, &corev1.PodList{}); err == nil {
		t.Error("the account may list pods without a role that allows it")
	}
	must(t, evict.Create(ctx, pods[0], &policyv1.Eviction{}, client.DryRunAll))
	must(t, evict.Create(ctx, pods[0], &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}))
	must(t, evict.Create(ctx, pods[0], &policyv1.Eviction{}))
	_, err = db.Await(ctx, "a Ready replacement", func(now []*corev1.Pod) bool {
		return len(now) == 1 && now[0].UID != pods[0].UID && app.Ready(now[0])
	})
	must(t, err)

	log, err := c.Audit()
	must(t, err)
	user := audit.ServiceAccount("default", "evictor")
	if len(log.Writes(user, began)) != 3 || len(log.Removals(user, "default", nil)) != 1 || len(log.Forbidden(user)) != 1 {
		t.Errorf("want 3 writes, 1 removal and 1 refusal in:\n%s", log.Where(func(e audit.Entry) bool { return e.User == user }))
	}
}

func clientOf(t *testing.T, c *cluster.Cluster, account string) client.Client {
	kubeconfig, err := c.ServiceAccountKubeconfig(t.Context(), "default", account)
	must(t, err)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	as, err := client.New(config, client.Options{})
	must(t, err)
	return as
}

func testFreeze(t *testing.T, c *cluster.Cluster) {
	must(t, c.FreezeAPIServer())
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if err := c.Client().List(ctx, &corev1.NodeList{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a frozen API server gave %v, want a timeout", err)
	}
	must(t, c.ThawAPIServer())
	kubectl := exec.CommandContext(t.Context(), c.Kubectl(), "--kubeconfig", c.Kubeconfig(), "--cache-dir", t.TempDir(), "get", "nodes")
	if out, err := kubectl.CombinedOutput(); err != nil || !strings.Contains(string(out), cluster.NodeName(2)) {
		t.Errorf("after the thaw, kubectl gave %v:\n%s", err, out)
	}
}

func testWebhook(t *testing.T, c *cluster.Cluster) {
	const refusal = "refused on loopback"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		err := json.NewDecoder(r.Body).Decode(&review)
		if err == nil {
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{Message: refusal}}
			err = json.NewEncoder(w).Encode(review)
		}
		if err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	must(t, c.Apply(t.Context(), fmt.Appendf(nil, webhookManifest, server.URL, base64.StdEncoding.EncodeToString(authority))))

	var last error
	if wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		last = c.Client().Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "s"}}, client.DryRunAll)
		return last != nil && strings.Contains(last.Error(), refusal), nil
	}) != nil {
		t.Errorf("the webhook was never heard; the last answer was %v", last)
	}
}
