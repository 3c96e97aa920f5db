package simnode

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// clientOf gives a client whose server has answer change each object that is written, and give the reply's code.
func clientOf[T any](t *testing.T, answer func(*T) int) kubernetes.Interface {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var object T
		if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
			t.Error(err)
		}
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		w.WriteHeader(answer(&object))
		_ = json.NewEncoder(w).Encode(object) // the client would say
	}))
	t.Cleanup(server.Close)
	return kubernetes.NewForConfigOrDie(&rest.Config{Host: server.URL, QPS: -1, ContentConfig: rest.ContentConfig{ContentType: runtime.ContentTypeJSON}})
}

func TestAWatchThatLagsCostsNoFloodOfConflicts(t *testing.T) {
	stored := 1
	var codes []int
	client := clientOf(t, func(pod *corev1.Pod) int {
		code := http.StatusConflict
		if pod.ResourceVersion == strconv.Itoa(stored) {
			stored++
			code, pod.ResourceVersion = http.StatusOK, strconv.Itoa(stored)
		}
		codes = append(codes, code)
		return code
	})
	version := func(number int) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web", ResourceVersion: strconv.Itoa(number)},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{command()}},
		}
	}
	n := &Node{config: Config{Addresses: NewAddresses(), Log: slog.New(slog.DiscardHandler)}, client: client, faults: noFaults()}
	w := newWorker(n, version(1), nil)
	n.pods = map[types.UID]*worker{"": w}
	steps := func(count int, want ...int) {
		t.Helper()
		for range count {
			w.step(t.Context())
		}
		if !slices.Equal(codes, want) {
			t.Fatalf("its writes were answered with %v, want %v", codes, want)
		}
		codes = nil
	}

	steps(1, http.StatusOK)
	n.admit(t.Context(), version(1))
	steps(1, http.StatusOK)

	stored++ // by someone else
	n.faults.PodsCrash = true
	steps(3, http.StatusConflict)
	n.admit(t.Context(), version(stored))
	steps(1, http.StatusOK)
}

func TestATokenIsReviewedOnceThoughItsBearersGiveUp(t *testing.T) {
	var reviews atomic.Int32
	g := newGuard(Config{}, clientOf(t, func(review *authenticationv1.TokenReview) int {
		reviews.Add(1)
		review.Status.Authenticated = true
		return http.StatusCreated
	}), nil)
	ctx, giveUp := context.WithCancel(t.Context())
	giveUp()
	var bearers sync.WaitGroup
	for range 8 {
		bearers.Go(func() {
			if _, err := g.reviewToken(ctx, "token"); err != nil {
				t.Error(err)
			}
		})
	}
	if bearers.Wait(); reviews.Load() != 1 {
		t.Errorf("it was reviewed %d times", reviews.Load())
	}
}
