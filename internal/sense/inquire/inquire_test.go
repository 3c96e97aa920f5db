package inquire

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
)

func TestAnInquiryIsAskedForAsLongAsItIsListed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var told []string
		began := time.Now()
		in := &Inquirer{
			Query: func(ctx context.Context, query string) (float64, error) {
				if query == "hangs" {
					<-ctx.Done()
				}
				if query == "late" && time.Since(began) < 7*time.Second {
					return 0, errors.New("not yet")
				}
				return 1, ctx.Err()
			},
			Sink: func(e topology.Event) {
				mu.Lock()
				defer mu.Unlock()
				if a := e.(topology.InquiryAnswered).Answer; a != nil {
					told = append(told, a.Of+a.Unknown)
				} else {
					told = append(told, "dropped")
				}
			},
		}
		expect := func(q *model.Inquiry, lasts time.Duration, want ...string) {
			t.Helper()
			for range 2 { // as each evaluation lists it again
				if q == nil {
					in.Ask(t.Context(), nil)
				} else {
					in.Ask(t.Context(), []model.Inquiry{*q})
				}
				time.Sleep(lasts / 2)
			}
			mu.Lock()
			defer mu.Unlock()
			if !slices.Equal(told, want) {
				t.Errorf("told %q, not %q", told, want)
			}
			told = nil
		}
		expect(&model.Inquiry{Of: "1", Query: "late"}, time.Minute, "1not yet", "1not yet", "1")
		expect(&model.Inquiry{Of: "2", Query: "hangs"}, time.Second)
		expect(&model.Inquiry{Of: "3", Query: "up", Every: 2 * time.Second}, 5*time.Second, "3", "3", "3")
		expect(nil, time.Minute, "dropped")
	})
}
