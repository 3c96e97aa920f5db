package evaluate

import (
	"context"
	"errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
)

// writes are each safe without the others, so one that fails stops none.
type writes struct{ failure error }

// try makes one, and says whether it was stored.
func (w *writes) try(term context.Context, write func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(term, policy.WindowLength)
	defer cancel()
	err := write(ctx)
	if !errors.Is(err, model.ErrStale) { // which brings the object as it is, and so an evaluation
		w.failure = errors.Join(w.failure, err)
	}
	return err == nil
}
