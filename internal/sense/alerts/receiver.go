// Package alerts receives Alertmanager's webhook. It keeps nothing: a post is acknowledged only once the API server
// has its alerts, so any replica will do, and whatever fails is Alertmanager's to send again.
package alerts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
)

// Path is where alerts are posted.
const Path = "/alerts"

const (
	maxBody = 8 << 20
	// maxHeld bounds the bodies of all the posts under way, each of which counts as leastWeight at least.
	maxHeld, leastWeight = 4 * maxBody, 16 << 10
	// answerWithin is how long a post waits for its alerts to be recorded.
	answerWithin = 30 * time.Second
)

// Recorder stores alerts in a Runbook's status, and gives the IDs of those that it has no room for.
type Recorder interface {
	Hear(context.Context, model.Ref, []runbook.Alert) (noRoom map[string]bool, err error)
}

// Options are what a Receiver works with.
type Options struct {
	Tokens   TokenFile
	Runbooks func() []model.Runbook
	// Blind says why Runbooks may leave some out, if it may.
	Blind func() error
	// ControlPlane is spared every write while it is sick.
	ControlPlane func() model.ControlPlane
	Recorder     Recorder
	// Answered is told of each post.
	Answered func(model.Receipt)
	Log      *slog.Logger
}

// Receiver is the handler of Path.
type Receiver struct {
	Options
	held  *semaphore.Weighted
	trays *trays
	posts atomic.Uint64
}

// New gives a receiver that records until the context ends.
func New(ctx context.Context, o Options) *Receiver {
	return &Receiver{Options: o, held: semaphore.NewWeighted(maxHeld), trays: newTrays(ctx, o.Recorder, o.Log)}
}

// Alertmanager sends again after a 5xx and never after a 4xx, so all that time may mend is a 503.
var codes = map[model.PostResult]int{
	model.PostAccepted:        http.StatusOK,
	model.PostMalformed:       http.StatusBadRequest,
	model.PostUnauthenticated: http.StatusUnauthorized,
	model.PostWrongMethod:     http.StatusMethodNotAllowed,
	model.PostOversized:       http.StatusRequestEntityTooLarge,
	model.PostNoRoom:          http.StatusServiceUnavailable,
	model.PostUnavailable:     http.StatusServiceUnavailable,
}

// answer is a receipt with its words, which Alertmanager logs. They never quote the post.
type answer struct {
	model.Receipt
	words string
}

func refuse(result model.PostResult, words string) answer {
	return answer{model.Receipt{Result: result}, words}
}

func (rc *Receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a := rc.receive(w, r)
	rc.Answered(a.Receipt)
	rc.Log.Debug("a post of alerts was answered", "result", a.Result, "answer", a.words) // whoever can reach the port could fill the log
	http.Error(w, a.words, codes[a.Result])
}

func (rc *Receiver) receive(w http.ResponseWriter, r *http.Request) answer {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return refuse(model.PostWrongMethod, "alerts are sent by POST")
	}
	switch known, err := rc.Tokens.admits(r.Header.Get("Authorization")); {
	case err != nil:
		return refuse(model.PostUnavailable, "Suture cannot read a token from its --alerts-token-file")
	case !known:
		w.Header().Set("WWW-Authenticate", "Bearer")
		return refuse(model.PostUnauthenticated, "send a bearer token that is in Suture's --alerts-token-file")
	}
	oversized := refuse(model.PostOversized, fmt.Sprintf("a post may have %d MiB at most; group the alerts more finely", maxBody>>20))
	weight := max(r.ContentLength, leastWeight)
	if r.ContentLength < 0 {
		weight = maxBody
	}
	if weight > maxBody {
		return oversized
	}
	if !rc.held.TryAcquire(weight) {
		return refuse(model.PostUnavailable, "too many posts are under way")
	}
	defer rc.held.Release(weight)
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, past := errors.AsType[*http.MaxBytesError](err); past {
		return oversized
	} else if err != nil {
		return refuse(model.PostUnavailable, "the post did not arrive whole")
	}
	alerts, err := parse(body)
	if err != nil {
		return refuse(model.PostMalformed, err.Error())
	}
	if why := rc.ControlPlane().Sick; why != "" {
		return refuse(model.PostUnavailable, "Suture writes nothing while the control plane is sick: "+why)
	}
	ctx, cancel := context.WithTimeout(r.Context(), answerWithin)
	defer cancel()
	return rc.deliver(ctx, alerts)
}

// deliver records all that it can, whatever it must then answer.
func (rc *Receiver) deliver(ctx context.Context, alerts []runbook.Alert) answer {
	blind := rc.Blind() // before the Runbooks are taken, so that a cache which warms in between is not trusted
	fates := make(map[string]model.AlertFate, len(alerts))
	post := rc.posts.Add(1)
	for i, a := range alerts {
		fates[a.ID], alerts[i].Post = model.AlertUnmatched, post
	}
	var failure error
	var full model.Subject
	for _, p := range rc.route(alerts, fates) {
		noRoom, err := p.batch.await(ctx)
		failure = cmp.Or(failure, err)
		for _, a := range p.alerts {
			fate := model.AlertRecorded
			if err != nil {
				fate = model.AlertFailed
			} else if noRoom[a.ID] && !a.Resolved() {
				fate, full = model.AlertNoRoom, p.book
			}
			fates[a.ID] = max(fates[a.ID], fate)
		}
	}
	var a answer
	for _, fate := range fates {
		a.Alerts[fate]++
	}
	switch err := cmp.Or(failure, blind); {
	case err != nil:
		a.Result, a.words = model.PostUnavailable, err.Error()
	case a.Alerts[model.AlertNoRoom] > 0:
		a.Result, a.words = model.PostNoRoom, fmt.Sprintf("%d of the alerts must wait, as %s has %d that still fire", a.Alerts[model.AlertNoRoom], full, v1alpha1.MaxFirings)
	case a.Alerts[model.AlertOversized] > 0:
		a.Result, a.words = model.PostOversized, fmt.Sprintf("%d of the alerts were refused for having over %d labels, or over %d bytes of them; the rest were taken",
			a.Alerts[model.AlertOversized], runbook.MaxAlertLabels, v1alpha1.MaxLabelBytes)
	default:
		a.Result, a.words = model.PostAccepted, fmt.Sprintf("%d recorded, %d for no Runbook", a.Alerts[model.AlertRecorded], a.Alerts[model.AlertUnmatched])
	}
	return a
}

// parcel is the part of a post that is on its way to one Runbook.
type parcel struct {
	book   model.Subject
	alerts []runbook.Alert
	batch  *batch
}

// route hands each Runbook its alerts, and notes the fate of those that are too large for any.
func (rc *Receiver) route(alerts []runbook.Alert, fates map[string]model.AlertFate) (parcels []parcel) {
	oversized := map[string]bool{}
	for _, a := range alerts {
		oversized[a.ID] = a.Oversized()
	}
	for _, b := range rc.Runbooks() {
		var its []runbook.Alert
		for _, a := range alerts {
			switch {
			case !a.Reaches(&b):
			case !oversized[a.ID]:
				its = append(its, a)
			case !a.Resolved(): // its resolve has nothing to end
				fates[a.ID] = model.AlertOversized
			}
		}
		if len(its) > 0 {
			parcels = append(parcels, parcel{b.Subject, its, rc.trays.put(b.Ref, its)})
		}
	}
	return parcels
}
