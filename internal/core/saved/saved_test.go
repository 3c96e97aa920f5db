package saved_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
)

func document(t *testing.T, text string) (d model.Document) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &d); err != nil {
		t.Fatal(err)
	}
	return d
}

func apply(t *testing.T, d model.Document, changes []v1alpha1.Change) model.Document {
	t.Helper()
	after, err := field.Apply(d, changes)
	if err != nil || !field.Due(d, changes...) {
		t.Fatalf("%v on %s: %v, or they are not due", changes, field.Text(d), err)
	}
	return after
}

func TestEachReleasedAnnotationWakesItsObject(t *testing.T) {
	text, err := os.ReadFile("testdata/v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	objects := [][2]string{
		{`{"spec":{"replicas":0}}`, `{"spec":{"replicas":3}}`},
		{`{"spec":{"suspend":true}}`, `{"spec":{"suspend":false}}`},
		{`{"metadata":{"annotations":{"example.test/paused":"yes"}},"spec":{"park":{"until":"dawn"}}}`, `{"metadata":{"annotations":{}},"spec":{"workers":[{"name":"a"}]}}`},
	}
	for i, line := range strings.Fields(string(text)) {
		s, err := saved.Decode(line)
		if err != nil {
			t.Fatal(err)
		}
		asleep := document(t, objects[i][0])
		if got := field.Text(apply(t, asleep, saved.Restore(asleep, s))); got != objects[i][1] {
			t.Errorf("woke to %s, want %s", got, objects[i][1])
		}
		if again := saved.Encode(*s); again != line {
			t.Errorf("it is written as %s, want %s", again, line)
		}
	}
}

func TestWhatCannotBeReadIsNeverGuessedOrQuoted(t *testing.T) {
	with := func(f string) string { return `{"v":1,"kind":"Deployment","fields":[` + f + `]}` }
	for _, text := range []string{
		"", "31337", `{"v":1,"kind":"Deployment","fields":[{"path":"/spec/replicas","awake":31337`, `{"v":2,"fields":"31337"}`, `{"v":"31337"}`, with(""),
		with(`{"path":"/spec/replicas"}`), with(`{"path":"spec","awake":31337}`), with(`{"path":"/metadata/finalizers","awake":[31337]}`),
		with(`{"path":"/status/x","awake":31337}`), with(`{"path":"/metadata/annotations/suture.dev~1asleep","awake":"31337"}`), with(`{"path":31337}`),
	} {
		if s, err := saved.Decode(text); err == nil || strings.Contains(err.Error(), "31337") {
			t.Errorf("%s: got %v, %v", text, s, err)
		}
	}
}

func TestAFieldThatOthersHaveChangedIsLeftAndTheRestIsRestored(t *testing.T) {
	awake := document(t, `{"spec":{"a":1,"b":1,"list":[{"image":"one","cpu":2}]}}`)
	s := &model.Saved{Changes: saved.Diff(awake, document(t, `{"spec":{"a":0,"b":0,"list":[{"image":"one","cpu":0}],"new":{"x":1}}}`))}
	found := document(t, `{"spec":{"a":7,"b":0,"list":[{"image":"two","cpu":0}],"new":{"x":1,"theirs":1}}}`)
	const want = `{"spec":{"a":7,"b":1,"list":[{"cpu":2,"image":"two"}],"new":{"theirs":1}}}`
	if got := field.Text(apply(t, found, saved.Restore(found, s))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatIsSavedIsWhatTheAPIServerWouldStore(t *testing.T) {
	before := document(t, `{"metadata":{"generation":1},"spec":{"memory":"2Gi"}}`)
	asked := []v1alpha1.Change{{Path: "/spec/memory", From: `"2Gi"`, To: `"1024Mi"`}, {Path: "/spec/paused", To: "false"}}
	got, err := saved.Foreseen(before, document(t, `{"metadata":{"generation":2},"spec":{"memory":"1Gi"}}`), asked)
	if fmt.Sprint(got, err) != `[{/spec/memory "2Gi" "1Gi"}] <nil>` {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := saved.Foreseen(before, before, asked); err == nil {
		t.Error("a patch that comes to nothing would leave a saved state with nothing to wake")
	}
}

func drawn(r *rand.Rand, depth int) any {
	switch n := r.IntN(3); r.IntN(2 + 3*min(depth, 1)) {
	case 0:
		return int64(n)
	case 1:
		return fmt.Sprint("text", n)
	case 2:
		list := []any{}
		for range n {
			list = append(list, drawn(r, depth-1))
		}
		return list
	default:
		fields := map[string]any{}
		for range n + 1 {
			fields[[]string{"a", "b/c", "~1", "0", "name=x"}[r.IntN(5)]] = drawn(r, depth-1)
		}
		return fields
	}
}

func TestAnyChangeIsUndoneExactlyFromItsAnnotation(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		awake, wanted := model.Document{"spec": drawn(r, 3)}, model.Document{"spec": drawn(r, 3)}
		changes := saved.Diff(awake, wanted)
		if len(changes) == 0 {
			continue
		}
		asleep := apply(t, awake, changes)
		s, err := saved.Decode(saved.Encode(model.Saved{Kind: "Thing", Changes: changes}))
		if err != nil || field.Text(asleep) != field.Text(wanted) {
			t.Fatalf("seed %d: %v; slept as %s, want %s", seed, err, field.Text(asleep), field.Text(wanted))
		}
		if got := apply(t, asleep, saved.Restore(asleep, s)); field.Text(got) != field.Text(awake) {
			t.Fatalf("seed %d: woke to %s, want %s", seed, field.Text(got), field.Text(awake))
		}
	}
}
