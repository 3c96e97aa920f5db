package beat

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestLooksFallOnTheClocksMomentsWheneverTheyBeginAndHoweverLongTheyTake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		midnight := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 650*time.Millisecond)
		defer cancel()
		time.Sleep(30 * time.Millisecond)
		var looked []int64
		Each(ctx, 100*time.Millisecond, func() {
			time.Sleep([]time.Duration{0, 0, 10, 250, 0}[len(looked)] * time.Millisecond)
			looked = append(looked, time.Since(midnight).Milliseconds())
		})
		if want := []int64{30, 100, 210, 550, 600}; !slices.Equal(looked, want) {
			t.Errorf("the looks ended at %v ms, want %v", looked, want)
		}
	})
}
