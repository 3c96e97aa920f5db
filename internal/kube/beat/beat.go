// Package beat keeps a replica's frequent looks in step. To wake an idle process costs many times more than a look,
// so those that fall on the same moments of the clock cost little more than one.
package beat

import (
	"context"
	"time"

	"suture.dev/suture/internal/kube/ctxwait"
)

// Until gives the time to the next multiple of a period. It is more than nothing, and the period at most.
func Until(period time.Duration) time.Duration {
	now := time.Now()
	return now.Truncate(period).Add(period).Sub(now)
}

// Await waits for that moment. It is false if the context has ended.
func Await(ctx context.Context, period time.Duration) bool {
	return ctxwait.For(ctx, Until(period)) == nil
}

// Each looks at once, and then at each such moment, until the context ends.
func Each(ctx context.Context, period time.Duration, look func()) {
	for live := ctx.Err() == nil; live; live = Await(ctx, period) {
		look()
	}
}
