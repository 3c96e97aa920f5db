package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/kube"
)

const (
	maxUnsent   = 2000
	sendTimeout = 10 * time.Second
	// An Event is tried at intervals that double from firstRetry to lastRetry, until it is as old as giveUpAfter.
	firstRetry, lastRetry = time.Second, 30 * time.Second
	giveUpAfter           = 10 * time.Minute
)

// Events sends Events in the background, and tries again while the API server is busy or away: that is when people
// read them. client-go's recorder will not do, as it folds Events that differ only in their words into one.
type Events struct {
	cluster client.Writer
	sick    func() bool
	log     *slog.Logger
	queue   workqueue.TypedRateLimitingInterface[*letter]
	// unsent also counts those that wait for a retry, which the queue's length does not.
	unsent  atomic.Int32
	abandon context.CancelFunc
	senders sync.WaitGroup
}

// letter is an Event on its way. It is named beforehand, so that a retry of a call that did land makes no second one.
type letter struct {
	model.Notice
	warning    bool
	name, from string
	written    time.Time
}

// SendEvents starts the senders, which run until Close and not just until the context ends.
// Events wait while the control plane is sick.
func SendEvents(ctx context.Context, cluster client.Writer, sick func() bool, log *slog.Logger) *Events {
	ctx, abandon := context.WithCancel(context.WithoutCancel(ctx))
	retries := workqueue.NewTypedItemExponentialFailureRateLimiter[*letter](firstRetry, lastRetry)
	e := &Events{cluster: cluster, sick: sick, log: log, queue: workqueue.NewTypedRateLimitingQueue(retries), abandon: abandon}
	for range kube.EventLane.InFlight {
		e.senders.Go(func() {
			for l, closed := e.queue.Get(); !closed; l, closed = e.queue.Get() {
				e.send(ctx, l)
			}
		})
	}
	return e
}

// Add queues a notice from a replica. It never waits.
func (e *Events) Add(n model.Notice, replica string) { e.add(n, alarming(n), replica) }

func (e *Events) add(n model.Notice, warning bool, replica string) {
	l := &letter{Notice: n, warning: warning, name: "suture-" + strings.ToLower(rand.Text()), from: replica, written: time.Now()}
	if e.unsent.Add(1) > maxUnsent {
		e.finish(l, errors.New("too many are waiting"))
		return
	}
	e.queue.Add(l)
}

// Close sends what is queued, for as long as the context lasts.
func (e *Events) Close(ctx context.Context) {
	defer e.abandon()
	defer context.AfterFunc(ctx, e.abandon)()
	e.queue.ShutDown()
	e.senders.Wait()
	if lost := e.unsent.Load(); lost > 0 {
		e.log.Warn("Events are lost; the journals have the entries", "count", lost)
	}
}

func (e *Events) send(ctx context.Context, l *letter) {
	defer e.queue.Done(l)
	if e.sick() {
		e.hold(l)
		return
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	err := client.IgnoreAlreadyExists(e.cluster.Create(ctx, l.event()))
	if err != nil && !refused(err) && time.Since(l.written) < giveUpAfter {
		e.queue.AddRateLimited(l)
		return
	}
	e.finish(l, err)
}

// hold does not lengthen the wait, so that the Event goes soon after the control plane is well.
func (e *Events) hold(l *letter) {
	if time.Since(l.written) >= giveUpAfter {
		e.finish(l, errors.New("the control plane has been sick for too long"))
		return
	}
	e.queue.AddAfter(l, firstRetry)
}

func (e *Events) finish(l *letter, err error) {
	e.queue.Forget(l)
	e.unsent.Add(-1)
	if err != nil {
		about(e.log, l.About.Subject, l.Incident).Warn("the Event is lost; the journal has the entry", "error", model.Line(err.Error()))
	}
}

// refused is true of an answer that would be the same again.
func refused(err error) bool {
	var answer apierrors.APIStatus
	return errors.As(err, &answer) && answer.Status().Code < http.StatusInternalServerError && !kube.Busy(err)
}

func (l *letter) event() *eventsv1.Event {
	eventType := corev1.EventTypeNormal
	if l.warning {
		eventType = corev1.EventTypeWarning
	}
	return &eventsv1.Event{
		ObjectMeta:          metav1.ObjectMeta{Namespace: cmp.Or(l.About.Namespace, metav1.NamespaceDefault), Name: l.name},
		EventTime:           metav1.NewMicroTime(l.written),
		Regarding:           regarding(l.About),
		ReportingController: "suture.dev/suture", ReportingInstance: l.from,
		Type: eventType, Action: string(l.Step), Reason: string(l.Reason), Note: l.Message,
	}
}

func regarding(about model.Ref) corev1.ObjectReference {
	if about.Kind == model.KindNode { // kubectl describe looks for a node's Events under its UID, and under its name as a UID
		about.APIVersion, about.UID = kube.Nodes.Version, cmp.Or(about.UID, about.Name)
	}
	return corev1.ObjectReference{
		APIVersion: about.APIVersion, Kind: about.Kind.Bare(), Namespace: about.Namespace, Name: about.Name, UID: types.UID(about.UID),
	}
}
