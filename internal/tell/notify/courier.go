package notify

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/escalate"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube/ctxwait"
)

const (
	// callTimeout bounds a call, to a destination or to the API server.
	callTimeout = 10 * time.Second
	// A failed call is tried again after firstRetry, doubling up to lastRetry. A destination may ask for up to longestRetry.
	firstRetry, lastRetry, longestRetry = 2 * time.Second, 2 * time.Minute, time.Hour
	// Secrets cannot be watched. They are read before each message and each rereadAfter, or sooner while someone may be mending them.
	rereadAfter, rereadUnwellAfter = time.Minute, 10 * time.Second
	// errorRest spaces out the tries at an API server that fails.
	errorRest = 5 * time.Second
)

// courier serves one Destination. Whatever it knows that a successor needs is in the status before its next call.
type courier struct {
	*Notifier
	ref     model.Ref
	log     *slog.Logger
	service service

	route    route
	routed   time.Time
	receipts []escalate.Receipt
	failure  model.Verdict
	// backOff is the wait after the last failure, nextCall the earliest time for another call, and nextReminder that for Alertmanager's repeat.
	backOff                time.Duration
	nextCall, nextReminder time.Time
}

func newCourier(n *Notifier, d *model.Destination) *courier {
	return &courier{Notifier: n, ref: d.Ref, log: n.Log.With("kind", d.Kind, "namespace", d.Namespace, "name", d.Name), failure: escalate.StoredFailure(&d.Status)}
}

func (c *courier) run(ctx context.Context) {
	for ctx.Err() == nil {
		rest, err := c.turn(ctx)
		if err != nil && !errors.Is(err, model.ErrStale) && ctx.Err() == nil {
			c.log.Error("will try again", "error", model.Line(err.Error()))
			rest = errorRest
		}
		_ = ctxwait.For(ctx, rest)
	}
}

// turn makes one write or one call at most, and says how long to rest.
func (c *courier) turn(ctx context.Context) (time.Duration, error) {
	d, troubles := c.View.Destination(c.ref.Subject), c.troubles.Load()
	if d == nil || d.UID != c.ref.UID {
		return interval, nil
	}
	if d.Status.Version > escalate.Version {
		c.log.Error("a later release has written its status, so nothing is sent; upgrade Suture, or delete it and make it again")
		return longestRetry, nil
	}
	c.service = services[d.Service()]
	// A sick control plane is spared every call. Alertmanager is still reminded, or it would take the silence for an end.
	if troubles.ControlPlane.Sick != "" {
		c.remind(ctx, d, troubles)
		return interval, nil
	}
	if wrote, err := c.record(ctx, d, troubles); err != nil {
		c.remind(ctx, d, troubles)
		return interval, err
	} else if wrote {
		return 0, nil
	}
	due := c.service.pick(d.Status.Messages)
	switch wait := time.Until(c.nextCall); {
	case len(due) == 0 || c.route.obstacle(d, troubles).Holds():
		c.remind(ctx, d, troubles)
		return interval, nil
	case wait > 0:
		return min(wait, interval), nil
	}
	edition := c.route.edition
	if err := c.reroute(ctx, d); err != nil || c.route.edition != edition || c.route.obstacle(d, troubles).Holds() {
		return 0, err
	}
	c.deliver(ctx, d, troubles, due)
	return 0, nil
}

// record brings the status up to date, and says whether that took a write.
func (c *courier) record(ctx context.Context, d *model.Destination, troubles *model.Troubles) (wrote bool, err error) {
	age, unwell := time.Since(c.routed), d.Status.Undelivered > 0 || c.route.obstacle(d, troubles).Holds()
	if c.route.generation != d.Generation || age >= rereadAfter || (unwell && age >= rereadUnwellAfter) {
		if err := c.reroute(ctx, d); err != nil {
			return false, err
		}
	}
	attempts := escalate.Attempts{Receipts: c.receipts, Edition: c.route.edition, Obstacle: c.route.obstacle(d, troubles), Failure: c.failure}
	status, dropped := escalate.Review(d, troubles, attempts, time.Now())
	if wrote = !equality.Semantic.DeepEqual(status, d.Status); wrote {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		if err := c.Store.WriteDestination(ctx, d, status); err != nil {
			return false, err
		}
	}
	c.receipts, c.failure = nil, escalate.StoredFailure(&status)
	for _, m := range dropped {
		c.report(d, m, model.DeliveryDropped, "it ended a day ago")
	}
	return wrote, nil
}

// reroute reads the Secrets. A change of them or of the spec may be the cure, so it ends the back-off.
func (c *courier) reroute(ctx context.Context, d *model.Destination) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	r, err := findRoute(ctx, c.Secrets, d)
	if err != nil {
		return err
	}
	if r.edition != c.route.edition {
		c.backOff, c.nextCall, c.nextReminder = 0, time.Time{}, time.Time{}
	}
	c.route, c.routed = r, time.Now()
	return nil
}

// deliver sends some messages in one go, and keeps the receipts for the next write.
func (c *courier) deliver(ctx context.Context, d *model.Destination, troubles *model.Troubles, due []v1alpha1.Message) {
	reply := c.send(ctx, d, troubles, due)
	if ctx.Err() != nil {
		return
	}
	for _, m := range due {
		c.report(d, m, reply.delivery, reply.words)
		receipt := escalate.Receipt{ID: m.ID, Ended: !m.EndedAt.IsZero(), At: time.Now()}
		if reply.delivery == model.DeliveryRefused {
			receipt.RefusedUnder = c.route.edition
		}
		if reply.delivery != model.DeliveryFailed {
			c.receipts = append(c.receipts, receipt)
		}
	}
}

// remind repeats to Alertmanager what it has been told, if that is due.
func (c *courier) remind(ctx context.Context, d *model.Destination, troubles *model.Troubles) {
	now := time.Now()
	if c.service.remindEvery == 0 || now.Before(c.nextReminder) || now.Before(c.nextCall) || c.route.generation != d.Generation || c.route.obstacle(d, troubles).Holds() {
		return
	}
	sent := inState(d.Status.Messages, v1alpha1.MessageSent)
	if len(sent) == 0 || c.send(ctx, d, troubles, sent).delivery != model.DeliveryFailed {
		c.nextReminder = now.Add(c.service.remindEvery)
	}
}

// send makes the call, and sets the time of the next.
func (c *courier) send(ctx context.Context, d *model.Destination, troubles *model.Troubles, messages []v1alpha1.Message) reply {
	var letters []letter
	for _, m := range messages {
		letters = append(letters, write(d, m, troubles))
	}
	r := c.service.post(ctx, c.Transport, c.route, letters)
	if c.failure = (model.Verdict{}); r.words != "" && r.delivery != model.DeliveryRefused {
		c.failure = model.Verdict{Reason: model.ReasonUndelivered, Message: "The last call failed: " + r.words + ". Suture will try again."}
	}
	if r.delivery == model.DeliveryFailed {
		c.backOff = min(max(2*c.backOff, firstRetry), lastRetry)
	} else {
		c.backOff = 0
	}
	c.nextCall = time.Now().Add(max(c.service.pace, c.backOff, min(r.retryAfter, longestRetry)))
	return r
}

func (c *courier) report(d *model.Destination, m v1alpha1.Message, delivery model.Delivery, words string) {
	c.Meter.Escalated(d.Service(), delivery)
	log := c.log.With("id", m.ID, "subject", model.SubjectOf(m.Subject).String(), "reason", m.Reason, "state", stateOf(m), "result", delivery)
	if delivery == model.Delivered {
		log.Info("a message was sent")
	} else {
		log.Warn("a message was not delivered", "why", words)
	}
}
