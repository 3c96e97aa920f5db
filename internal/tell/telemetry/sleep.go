package telemetry

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// stepSleep is the action of a SleepInfo's Events, which the API server requires. No journal has it.
const stepSleep model.Step = "SCHEDULED_SLEEP"

// Slept reports a turn or a warning of scheduled sleep as a log line and an Event.
func (t *Teller) Slept(news model.SleepNews) {
	level, message := slog.LevelInfo, model.Line(news.Message)
	if news.Warning {
		level = slog.LevelWarn
	}
	about(t.Log, news.About.Subject, model.Incident{}).Log(context.Background(), level, message, "reason", news.Reason)
	t.Events.add(model.Notice{About: news.About, Step: stepSleep, Reason: news.Reason, Message: message}, news.Warning, t.Replica)
}

// sleepMetrics have series only for the dormitories of the latest evaluation, and so none with sleep off.
type sleepMetrics struct {
	asleep, overdue, stalled *census
	replicas, cpu, memory    *prometheus.CounterVec

	mu sync.Mutex
	// savings have held since that time. It is zero after a gap, in which anything may have happened.
	savings map[string]model.Saving
	since   time.Time
}

func newSleepMetrics(registry *prometheus.Registry) *sleepMetrics {
	saved := func(name, help string) *prometheus.CounterVec {
		counter := prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{"namespace"})
		registry.MustRegister(counter)
		return counter
	}
	return &sleepMetrics{
		asleep:   newCensus(registry, "suture_sleep_objects_asleep", "Objects that have a saved value to wake to, on the leader.", "namespace"),
		overdue:  newCensus(registry, "suture_sleep_objects_overdue", "Objects that should be awake, and that Suture has failed to wake, on the leader.", "namespace"),
		stalled:  newCensus(registry, "suture_sleep_schedules_stalled", "SleepInfos that are Stalled, on the leader.", "namespace"),
		replicas: saved("suture_sleep_saved_replica_seconds_total", "Replicas that sleep has spared, times the seconds for which it has. 3,600 are one replica-hour."),
		cpu:      saved("suture_sleep_saved_cpu_core_seconds_total", "Cores that the replicas spared by sleep would request, times the seconds for which they are spared."),
		memory:   saved("suture_sleep_saved_memory_byte_seconds_total", "Bytes of memory that the replicas spared by sleep would request, times the seconds for which they are spared."),
	}
}

func (m *sleepMetrics) gauge(e model.Evaluation) {
	asleep, overdue, stalled := map[key]int{}, map[key]int{}, map[key]int{}
	savings := make(map[string]model.Saving, len(e.Plan.Sleep))
	for i := range e.Plan.Sleep {
		d := &e.Plan.Sleep[i]
		k := key{d.Dormitory.Namespace}
		asleep[k], overdue[k], stalled[k] = countAsleep(d.Dormitory), d.Overdue, countStalled(d.Standings)
		savings[d.Dormitory.Namespace] = d.Saving
	}
	m.asleep.replace(asleep)
	m.overdue.replace(overdue)
	m.stalled.replace(stalled)
	m.integrate(savings, e.Began)
}

// integrate credits the time since the last evaluation with what that one found.
func (m *sleepMetrics) integrate(savings map[string]model.Saving, now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var seconds float64
	if !m.since.IsZero() {
		seconds = max(0, now.Sub(m.since).Seconds())
	}
	for namespace := range savings {
		was := m.savings[namespace]
		m.replicas.WithLabelValues(namespace).Add(seconds * float64(max(0, was.Replicas)))
		m.cpu.WithLabelValues(namespace).Add(seconds * float64(max(0, was.MilliCPU)) / 1000)
		m.memory.WithLabelValues(namespace).Add(seconds * float64(max(0, was.MemoryBytes)))
	}
	for namespace := range m.savings {
		if _, stays := savings[namespace]; !stays {
			m.replicas.DeleteLabelValues(namespace)
			m.cpu.DeleteLabelValues(namespace)
			m.memory.DeleteLabelValues(namespace)
		}
	}
	m.savings, m.since = savings, now
}

func (m *sleepMetrics) skip() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.since = time.Time{}
}

// countAsleep counts an object once, though several SleepInfos select it, or a patch names a kind that is also watched.
func countAsleep(d *model.Dormitory) int {
	asleep := map[model.Subject]bool{}
	note := func(sleepers []*model.Sleeper) {
		for _, s := range sleepers {
			if s.Saved != nil {
				asleep[s.Subject] = true
			}
		}
	}
	note(d.Sleepers)
	if answer := d.Answers[model.TopicPatches]; answer != nil {
		for _, listing := range answer.Listings {
			note(listing.Sleepers)
		}
	}
	return len(asleep)
}

func countStalled(standings []model.SleepStanding) (n int) {
	for i := range standings {
		if meta.IsStatusConditionTrue(standings[i].Status.Conditions, v1alpha1.ConditionStalled) {
			n++
		}
	}
	return n
}
