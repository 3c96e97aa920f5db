package admission

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"suture.dev/suture/internal/core/model"
)

const (
	// maxReviewBytes has room for an object twice, old and new, each at the API server's limit of 3 MiB of JSON.
	maxReviewBytes = 8 << 20
	// judgeWithin is less than the shortest timeoutSeconds of the webhooks, so that the API server hears a reason.
	judgeWithin = 1500 * time.Millisecond
)

var reviewType = metav1.TypeMeta{APIVersion: admissionv1.SchemeGroupVersion.String(), Kind: "AdmissionReview"}

type judge func(context.Context, *request) ruling

// Handler serves each Rule at its name.
func (r *Reviewer) Handler() http.Handler {
	mux := http.NewServeMux()
	for rule, judge := range map[Rule]judge{RuleWindow: r.judgeOwn, RuleHold: r.failOpen(r.judgeRemoval), RuleScale: r.failOpen(r.judgeScale)} {
		mux.HandleFunc("POST /"+string(rule), func(w http.ResponseWriter, call *http.Request) { r.serve(w, call, rule, judge) })
	}
	return mux
}

func (r *Reviewer) serve(w http.ResponseWriter, call *http.Request, rule Rule, judge judge) {
	q, err := readRequest(w, call)
	if err != nil {
		r.turnAway(w, rule, err)
		return
	}
	ctx, cancel := context.WithTimeout(call.Context(), judgeWithin)
	defer cancel()
	ruling := judge(ctx, q)
	r.Reviewed(Review{
		Rule: rule, Verdict: ruling.verdict, User: model.Line(q.UserInfo.Username), Target: q.target(), Window: ruling.windowID(), Message: ruling.message,
	})
	if ruling.unseen { // a Service chooses a replica for each connection, and not for each call
		w.Header().Set("Connection", "close")
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(admissionv1.AdmissionReview{TypeMeta: reviewType, Response: ruling.response(q)}) // the API server may have given up
}

var (
	errTooLarge = errors.New("the review is larger than any that an API server sends")
	errNoReview = errors.New("the body is not an admission.k8s.io/v1 AdmissionReview in JSON, with a request and its uid")
)

func readRequest(w http.ResponseWriter, call *http.Request) (*request, error) {
	if call.ContentLength > maxReviewBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, call.Body, maxReviewBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	}
	var review admissionv1.AdmissionReview
	if err != nil || json.Unmarshal(body, &review) != nil || review.TypeMeta != reviewType || review.Request == nil || review.Request.UID == "" {
		return nil, errNoReview
	}
	return (*request)(review.Request), nil
}

// turnAway answers what is no review. To an API server that is a failed call, which each webhook's failurePolicy settles.
func (r *Reviewer) turnAway(w http.ResponseWriter, rule Rule, err error) {
	verdict, code := Malformed, http.StatusBadRequest
	if errors.Is(err, errTooLarge) {
		verdict, code = TooLarge, http.StatusRequestEntityTooLarge
	}
	r.Reviewed(Review{Rule: rule, Verdict: verdict, Message: err.Error()})
	http.Error(w, err.Error(), code)
}
