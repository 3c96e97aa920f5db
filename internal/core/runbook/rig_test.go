package runbook_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/decide"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/journal"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/runbook"
)

// rig stores what Plans say, and answers what they ask, a second at a time. It has one ConfigMap, and one query.
type rig struct {
	testing.TB
	model.Snapshot
	settings model.Document
	value    float64
	noData   bool
	// fate says how far the next call gets: 0 is not even its intent, 1 its intent, 2 the call, and 3 its outcome.
	fate func() int

	versions, writes int
	patches          []string
}

func newRig(t testing.TB) *rig {
	b := &rig{TB: t, fate: func() int { return 3 }}
	b.Time = time.Date(2027, 3, 27, 12, 0, 0, 0, time.UTC)
	b.must(kjson.Unmarshal([]byte(`{"metadata":{"uid":"u"},"data":{"size":"1"}}`), &b.settings))
	return b
}

func (b *rig) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *rig) version() string { b.versions++; return strconv.Itoa(b.versions) }

// stored gives a value as it is read back from the API server.
func stored[T any](value T) (back T) {
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &back)
	return back
}

func specOf(t testing.TB, text string) *v1alpha1.RunbookSpec {
	t.Helper()
	var spec v1alpha1.RunbookSpec
	if err := yaml.UnmarshalStrict([]byte(text), &spec); err != nil {
		t.Fatal(err)
	}
	return &spec
}

const doubling = `
mode: Enforce
target: {kind: ConfigMap, name: settings}
steps: [{name: double, patch: [{path: /data/size, valueFrom: "string(int(object.data.size) * 2)"}]}]
`

// apply makes a Runbook, or changes it. Those that it has given out before may have moved.
func (b *rig) apply(namespace, name, text string) *model.Runbook {
	b.Helper()
	subject := model.Subject{Kind: model.KindRunbook, Namespace: namespace, Name: name}
	i := slices.IndexFunc(b.Runbooks, func(book model.Runbook) bool { return book.Subject == subject })
	if i < 0 {
		i, b.Runbooks = len(b.Runbooks), append(b.Runbooks, model.Runbook{Ref: model.Ref{Subject: subject, UID: b.version()}, Record: model.Record{Subject: subject}})
	}
	book := &b.Runbooks[i]
	book.Spec, book.Version = specOf(b.TB, text), b.version()
	book.Generation++
	b.must(runbook.Check(book.Spec))
	return book
}

func (b *rig) byHand(book *model.Runbook) {
	b.make(book, model.Run{Ref: model.Ref{Subject: model.Subject{Namespace: book.Namespace, Name: "run-" + b.version()}}, Spec: v1alpha1.RunbookRunSpec{
		Runbook: book.Name, Trigger: v1alpha1.Occasion{Type: v1alpha1.ByHand},
	}})
}

func (b *rig) make(book *model.Runbook, run model.Run) {
	run.Kind, run.UID, run.Version, run.Created = model.KindRun, b.version(), b.version(), b.Time
	book.Runs = append(book.Runs, run)
}

func (b *rig) alert(book *model.Runbook) {
	now := model.Second(b.Time)
	book.Status.Firings = append(book.Status.Firings, v1alpha1.Firing{HeardAt: now, Occasion: v1alpha1.Occasion{
		Type: v1alpha1.ByAlert, ID: b.version(), Since: now, Labels: map[string]string{"alertname": "Full"},
	}})
}

func (b *rig) resolve(book *model.Runbook) {
	for i := range book.Status.Firings {
		book.Status.Firings[i].EndedAt = model.Second(b.Time)
	}
}

func (b *rig) pause(paused bool) {
	if b.Directives = nil; paused {
		b.Directives = []model.Directive{{Subject: model.Subject{Kind: model.KindPause, Name: "cluster"}, Pause: &v1alpha1.PauseSpec{}}}
	}
}

func (b *rig) pass(d time.Duration) {
	for end := b.Time.Add(d); b.Time.Before(end); b.Time = b.Time.Add(time.Second) {
		plan := decide.Decide(&b.Snapshot)
		for _, d := range plan.Runbooks {
			b.store(d)
			d.Runbook.Answers = map[model.Topic]*model.Answer{}
			for _, q := range plan.Inquiries {
				if q.For == d.Runbook.Subject {
					d.Runbook.Answers[q.Topic] = b.answer(q)
				}
			}
		}
	}
}

// skip is a time with no Suture.
func (b *rig) skip(d time.Duration) { b.Time = b.Time.Add(d) }

func (b *rig) answer(q model.Inquiry) *model.Answer {
	if (q.Query != "" || len(q.Trials) > 0) && b.noData {
		return &model.Answer{Of: q.Of, Asked: b.Time, Unknown: model.ErrNoNumber.Error()}
	}
	return &model.Answer{Of: q.Of, Asked: b.Time, Object: b.settings, Value: b.value}
}

func (b *rig) store(d model.RunbookDecision) {
	book, change := d.Runbook, d.Health.Change
	if !d.Empty() {
		b.writes++
	}
	if change.Journal != nil {
		text, _ := journal.Encode(change.Journal)
		j, err := journal.Decode(text)
		b.must(err)
		book.Record.Journal, book.Record.Override, book.Record.Version = j, false, b.version()
	}
	if change.Status != nil {
		book.Record.Status, book.Record.Version = stored(*change.Status), b.version()
	}
	if change.Remove {
		book.Record = model.Record{Subject: book.Subject}
	}
	for i, c := range d.Runs {
		at := slices.IndexFunc(book.Runs, func(r model.Run) bool { return r.UID == c.Run.UID })
		if c.Remove {
			book.Runs = slices.Delete(book.Runs, at, at+1)
		} else if i >= len(d.Actions) || b.call(d.Actions[i], &c.Status.Steps[len(c.Status.Steps)-1]) {
			book.Runs[at].Status, book.Runs[at].Version = stored(c.Status), b.version()
		}
	}
	if d.Start != nil {
		b.make(book, *d.Start)
	}
	if d.Status != nil {
		book.Status, book.Version = stored(*d.Status), b.version()
	}
}

func (b *rig) call(a model.Action, step *v1alpha1.StepStatus) (recorded bool) {
	fate := b.fate()
	step.Call.Until = model.Second(b.Time.Add(policy.WindowLength))
	if fate >= 2 && a.Op == model.Evict {
		b.evict(a)
	} else if fate >= 2 && !a.DryRun {
		if !field.Due(b.settings, a.Edit.Changes...) {
			b.Fatalf("%v is not from what the object has: %v", a.Edit.Changes, b.settings)
		}
		b.settings, _ = field.Apply(b.settings, a.Edit.Changes)
		b.patches = append(b.patches, strings.Trim(field.Get(b.settings, "/data/size"), `"`))
	}
	if fate == 3 {
		step.Call.Outcome, step.Changed = v1alpha1.CallMade, !a.DryRun
	}
	return fate > 0
}

// expect checks the phases of a Runbook's runs, the sizes that have been set, and the reason in its record.
func (b *rig) expect(book *model.Runbook, phases, patches string, reason model.Reason) {
	b.Helper()
	var got []string
	for _, run := range book.Runs {
		got = append(got, string(run.Status.Phase))
	}
	if strings.Join(got, " ") != phases || strings.Join(b.patches, " ") != patches || book.Record.Status.Reason != string(reason) {
		b.Fatalf("runs %v, sizes %v and reason %s (%s); want [%s], [%s] and %s", got, b.patches, book.Record.Status.Reason, book.Record.Status.Message, phases, patches, reason)
	}
}

func (b *rig) expectQuiet() {
	b.Helper()
	before := b.writes
	if b.pass(time.Minute); b.writes != before {
		b.Errorf("%d writes in a minute when nothing happened", b.writes-before)
	}
}
