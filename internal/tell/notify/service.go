package notify

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// service is how one kind of Destination is spoken to.
type service struct {
	// bodies gives what to post, in order. It is given one letter unless the service takes batches.
	bodies  func(route, []letter) []any
	batches bool
	// path is added to each URL's own.
	path string
	// pace is the least time between two calls, throttled the least after a 429, and remindEvery the time between repeats, if it needs any.
	pace, throttled, remindEvery time.Duration
	// final are the codes after which the same call would fail again.
	final []int
}

var services = map[model.Service]service{
	model.Alertmanager: {bodies: alerts, batches: true, path: "api/v2/alerts", pace: time.Second, remindEvery: time.Minute, final: []int{http.StatusBadRequest}},
	model.PagerDuty:    {bodies: events, pace: time.Second / 2, throttled: time.Minute, final: []int{http.StatusBadRequest}},
	model.Slack:        {bodies: posts, pace: time.Second, final: []int{http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound, http.StatusGone}},
	model.Webhook: {
		bodies: func(_ route, letters []letter) []any { return []any{letters[0]} }, pace: time.Second / 10,
		final: []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity},
	},
}

// pick gives the messages for the next call.
func (s service) pick(messages []v1alpha1.Message) []v1alpha1.Message {
	due := inState(messages, v1alpha1.MessageDue)
	if s.batches {
		return due
	}
	return due[:min(len(due), 1)]
}

func inState(messages []v1alpha1.Message, state v1alpha1.MessageState) []v1alpha1.Message {
	return slices.DeleteFunc(slices.Clone(messages), func(m v1alpha1.Message) bool { return m.State != state })
}

// post calls every endpoint at once. One that takes the letters is enough, but the words are of all that did not.
func (s service) post(ctx context.Context, transport http.RoundTripper, r route, letters []letter) reply {
	bodies, replies := s.bodies(r, letters), make([]reply, len(r.endpoints))
	var calls sync.WaitGroup
	for i, e := range r.endpoints {
		calls.Go(func() {
			for _, body := range bodies {
				if replies[i] = s.call(ctx, transport, e, r.token, body); replies[i].delivery != model.Delivered {
					return
				}
			}
		})
	}
	calls.Wait()
	best := slices.MinFunc(replies, func(a, b reply) int {
		byHope := []model.Delivery{model.Delivered, model.DeliveryFailed, model.DeliveryRefused}
		return cmp.Compare(slices.Index(byHope, a.delivery), slices.Index(byHope, b.delivery))
	})
	var words []string
	for _, r := range replies {
		if r.words != "" {
			words = append(words, r.words)
		}
	}
	best.words = strings.Join(words, "; ")
	return best
}
