//go:build e2e && linux

package ring_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/test/story"
)

func TestSuturesOwnAccountIsRefusedAllThatNoOpenWindowLists(t *testing.T) {
	p := alone(t)
	web, pods := p.takeWeb()
	sick, healthy, own := pods[0], pods[1], p.clientOf(p.OwnKubeconfig)
	impostor := sick.DeepCopy()
	impostor.UID = healthy.UID
	passes := p.capturePasses()
	p.Must(web.Wedge(sick))

	p.denied("an eviction with no window", "no window permits it", func() error { return p.evict(own, sick, "") })
	p.denied("a delete with no window", "no window that is open", func() error { return p.delete(own, healthy) })
	p.denied("a taint with no window", "no window that is open", func() error { return p.setTaint(own, cluster.NodeName(1), true) })
	p.denied("another pod", "does not list", func() error { return p.evict(own, healthy, passes.fresh().token) })
	p.denied("another pod's UID", "does not list", func() error { return p.evict(own, impostor, passes.fresh().token) })
	p.denied("a forged window", window.ErrForged.Error(), func() error { return p.evict(own, healthy, p.forge(passes.fresh(), sick, healthy)) })
	p.denied("a malformed window", window.ErrMalformed.Error(), func() error { return p.evict(own, sick, "a.b.c") })
	p.denied("an oversized window", window.ErrTooLarge.Error(), func() error { return p.evict(own, sick, strings.Repeat("a", 200<<10)) })
	p.denied("an expired window", "expired at", func() error {
		pass := passes.fresh()
		time.Sleep(time.Until(pass.seen.Add(policy.WindowLength + time.Second)))
		return p.evict(own, sick, pass.token)
	})
	p.denied("an earlier leader's window", window.ErrOtherLeader.Error(), func() error {
		pass := passes.fresh()
		p.Must(p.ring.Terminate(p.Context(), p.leader()))
		p.leader()
		return p.evict(own, sick, pass.token)
	})

	// The same call passes with nothing wrong in it, so the refusals above were not for the way that it is made.
	p.Until("a true pass to be honoured", func() bool { return p.evict(own, sick, passes.fresh().token) == nil })
	if evictions := p.Evictions(); len(evictions) > 1 {
		t.Errorf("only the last call should have removed a pod:\n%s", evictions)
	}
}

// denied makes a call that must never pass, until the webhook denies it for a reason. An election or a stall may give another at first.
func (p play) denied(what, reason string, call func() error) {
	p.T.Helper()
	p.Until("the refusal of "+what, func() bool {
		err := call()
		if err == nil {
			p.T.Fatalf("%s passed", what)
		}
		p.T.Logf("%s: %v", what, err)
		return apierrors.IsForbidden(err) && strings.Contains(err.Error(), `"window.suture.dev" denied`) && strings.Contains(err.Error(), reason)
	})
}

// pass is one that the leader sent with an eviction.
type pass struct {
	token string
	seen  time.Time
}

type passes struct {
	play
	latest atomic.Pointer[pass]
}

// capturePasses refuses each of the leader's evictions, and keeps its pass.
func (p play) capturePasses() *passes {
	p.T.Helper()
	captured := &passes{play: p}
	p.Webhook(story.Evictions, func(_ context.Context, call *admissionv1.AdmissionRequest) *metav1.Status {
		var eviction policyv1.Eviction
		if json.Unmarshal(call.Object.Raw, &eviction) != nil || eviction.Annotations[byTheStory] != "" {
			return nil
		}
		captured.latest.Store(&pass{eviction.Annotations[v1alpha1.WindowAnnotation], time.Now()})
		return &metav1.Status{Code: http.StatusForbidden, Message: "the story keeps this pass"}
	})
	return captured
}

// fresh waits for a pass that has most of its window left.
func (c *passes) fresh() (latest *pass) {
	c.T.Helper()
	c.Until("the leader to try an eviction", func() bool {
		latest = c.latest.Load()
		return latest != nil && time.Since(latest.seen) < policy.WindowLength/2
	})
	return latest
}

// forge rewrites a pass for another pod, and keeps its signature.
func (p play) forge(genuine *pass, from, to *corev1.Pod) string {
	p.T.Helper()
	parts := strings.Split(genuine.token, ".")
	if len(parts) != 3 {
		p.T.Fatalf("the leader's pass is no JWT: %q", genuine.token)
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	p.Must(err)
	parts[1] = base64.RawURLEncoding.EncodeToString([]byte(strings.NewReplacer(from.Name, to.Name, string(from.UID), string(to.UID)).Replace(string(claims))))
	return strings.Join(parts, ".")
}
