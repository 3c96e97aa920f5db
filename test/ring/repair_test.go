//go:build e2e && linux

package ring_test

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/window"
	"suture.dev/suture/test/story"
)

const (
	// The cluster's policy gives a workload a budget of a quarter. After the canary, the pace alone would replace two pods at once.
	budget = webReplicas / 4
	wedged = 3
	// startTime keeps a replacement in flight for long enough that a second eviction would overlap it.
	startTime = 2 * time.Second
)

// repair is the healing of the Deployment web, in which some pods are wedged.
type repair struct {
	play
	web story.App
	// pods are those that it had at first, the wedged ones foremost.
	pods []*corev1.Pod
	// resume lets the held call go on.
	resume func()
	// fence is the one in force as that call was caught.
	fence window.Fence
}

// prepareRepair has yet to wedge anything.
func (p play) prepareRepair() *repair {
	p.T.Helper()
	web, pods := p.takeWeb()
	p.Must(web.SlowStart(startTime))
	return &repair{play: p, web: web, pods: pods}
}

func (r *repair) wedge() {
	r.T.Helper()
	for _, pod := range r.pods[:wedged] {
		r.Must(r.web.Wedge(pod))
	}
}

// midRepair returns when the leader has written an intent, and a call that it made next is held in admission.
func (p play) midRepair(held story.Written) *repair {
	p.T.Helper()
	r := p.prepareRepair()
	r.catch(held, func(*admissionv1.AdmissionRequest) bool { return true }, nil)
	return r
}

// catch wedges the pods, and returns when the first call that it wants is held. That gets the answer once it is resumed.
func (r *repair) catch(held story.Written, wanted func(*admissionv1.AdmissionRequest) bool, answer *metav1.Status) {
	r.T.Helper()
	caught, resumed := make(chan struct{}), make(chan struct{})
	var seen atomic.Bool
	r.Webhook(held, func(ctx context.Context, call *admissionv1.AdmissionRequest) *metav1.Status {
		if !wanted(call) || !seen.CompareAndSwap(false, true) {
			return nil
		}
		close(caught)
		select {
		case <-resumed:
		case <-ctx.Done():
		}
		return answer
	})
	r.resume = sync.OnceFunc(func() { close(resumed) })
	r.T.Cleanup(r.resume)
	r.wedge()
	story.Await(r.Story, "a repair to begin", caught)
	key, err := fence.Secret{Client: r.Client()}.Read(r.Context())
	r.Must(err)
	r.fence = key.Fence
}
