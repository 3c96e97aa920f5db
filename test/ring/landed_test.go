//go:build e2e && linux

package ring_test

import (
	"bytes"
	"net/http"
	"slices"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/lab/ring"
	"suture.dev/suture/test/story"
)

// Here the eviction has landed, the journal does not say so, and the replacement is still starting when a successor
// comes to look. One that went by the journal alone would evict another pod.
func TestAFaultBetweenAnEvictionAndItsRecord(t *testing.T) {
	for name, victims := range map[string]func(*repair) []*ring.Member{
		"the leader is killed":         func(r *repair) []*ring.Member { return []*ring.Member{r.leader()} },
		"a majority is lost":           func(r *repair) []*ring.Member { l := r.leader(); return append(r.ring.Others(l)[:ring.Size/2], l) },
		"every replica restarts empty": func(r *repair) []*ring.Member { return r.ring.Members() },
	} {
		t.Run(name, func(t *testing.T) {
			r := alone(t).afterEviction()

			r.ring.Kill(victims(r)...)
			r.resume()
			r.hasten()
			r.Must(r.ring.Fill(r.Context()))

			first := r.judge()[0]
			r.Says(r.logsSince(first.Time), "Pod "+first.Name+" was found gone after the window closed")
		})
	}
}

// outlastsARing is longer than a new ring takes to form, and then to close the old one's intent.
const outlastsARing = 25 * time.Second

// afterEviction returns when the first pod has been evicted, and the write of that outcome is held. It will be refused.
func (p play) afterEviction() *repair {
	p.T.Helper()
	r := p.prepareRepair()
	r.Must(r.web.SlowStart(outlastsARing))
	r.catch(story.Journals, func(call *admissionv1.AdmissionRequest) bool {
		return bytes.Contains(call.Object.Raw, []byte(model.Replacing))
	}, &metav1.Status{Code: http.StatusForbidden, Message: "the story loses this outcome"})
	return r
}

// hasten lets the replacements that come after the first start as quickly as in any other story.
func (r *repair) hasten() {
	r.T.Helper()
	_, err := r.web.Await(r.Context(), "the first replacement", func(pods []*corev1.Pod) bool {
		return slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return !r.original(pod) && pod.Status.Phase == corev1.PodRunning })
	})
	r.Must(err)
	r.Must(r.web.SlowStart(startTime))
}
