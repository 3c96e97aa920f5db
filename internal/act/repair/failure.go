package repair

import (
	"errors"
	"fmt"

	"suture.dev/suture/internal/core/model"
)

// wording is how a target's message begins for each way in which a call can fail.
type wording struct{ refused, inDoubt, notDone string }

// inDoubt is true of a failed call that may have landed. Its intent stays open, to be closed from what is found once the window has.
func inDoubt(called bool, err error) bool {
	_, refused := errors.AsType[*Refusal](err)
	return called && !refused && !errors.Is(err, ErrGone)
}

// noteFailure concludes a target whose call failed, or was never made.
func noteFailure(t *model.Target, called bool, err error, words wording) {
	switch refusal, refused := errors.AsType[*Refusal](err); {
	case refused:
		t.Conclude(model.Blocked, refusal.Reason, fmt.Sprintf("%s: %s", words.refused, refusal.Message))
	case inDoubt(called, err):
		t.Conclude(model.Intended, model.ReasonAttemptOpen, fmt.Sprintf("It is not known whether %s: %v", words.inDoubt, err))
	default:
		t.Conclude(model.NotDone, model.ReasonNotDone, fmt.Sprintf("%s: %v.", words.notDone, err))
	}
}

// reasonOf gives a refusal's reason, unless that is for want of Suture's own webhook, which is soon back and worth waiting for.
func reasonOf(err error) model.Reason {
	refusal, refused := errors.AsType[*Refusal](err)
	if _, unchecked := errors.AsType[*Unchecked](err); refused && !unchecked {
		return refusal.Reason
	}
	return model.ReasonNotDone
}
