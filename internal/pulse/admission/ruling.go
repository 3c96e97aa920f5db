package admission

import (
	"fmt"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// ruling is a rule's answer to one request.
type ruling struct {
	verdict Verdict
	message string
	// window is set only once it is verified.
	window *window.Window
	// unseen means that this replica lacked something that another may have.
	unseen bool
}

func because(verdict Verdict, format string, args ...any) ruling {
	return ruling{verdict: verdict, message: model.Line(fmt.Sprintf(format, args...))}
}

func (r ruling) by(w window.Window) ruling {
	r.window = &w
	return r
}

func (r ruling) forNow() ruling {
	r.unseen = true
	return r
}

func (r ruling) windowID() string {
	if r.window == nil {
		return ""
	}
	return r.window.ID()
}

func (r ruling) response(to *request) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: to.UID, Allowed: r.verdict.Passes()}
	switch {
	case r.verdict == Permitted:
		response.AuditAnnotations = map[string]string{"window": r.window.ID(), "expires": r.window.Expires.UTC().Format(time.RFC3339Nano)}
	case !response.Allowed:
		response.Result = r.refusal()
	}
	return response
}

func (r ruling) refusal() *metav1.Status {
	status := &metav1.Status{Status: metav1.StatusFailure, Code: http.StatusForbidden, Reason: metav1.StatusReasonForbidden, Message: r.message}
	switch {
	case r.verdict == Held:
		// As a full PodDisruptionBudget answers, which evicters know to try again. It has no retryAfterSeconds: with it client-go
		// would retry ten times in silence, keep a controller's worker waiting, and act on a decision that is long stale.
		status.Code, status.Reason = http.StatusTooManyRequests, metav1.StatusReasonTooManyRequests
	case r.unseen:
		status.Details = &metav1.StatusDetails{Causes: []metav1.StatusCause{{Type: window.CauseUnseen}}}
	}
	return status
}
