package lease

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	leasev1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"suture.dev/suture/internal/core/model"
)

var issued = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)

// roll is what testdata/roll-v1.json holds.
var roll = model.Roll{
	Ring: model.Ring{Epoch: 3, Founder: "m-first"}, Term: 7, Leader: "m-first@127.0.0.1:7000", Admission: true,
	Members: []model.Member{{Replica: "a", Address: "127.0.0.1:7000", Role: model.RoleLeader, Ready: true}, {Address: "127.0.0.2:7000", Role: model.RoleAbsent}},
	Window:  model.WindowBrief{ID: "3.7.41", Issued: issued, Expires: issued.Add(8 * time.Second), Actions: 2, Holds: 1},
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newCluster() client.WithWatch {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(leasev1.SchemeGroupVersion, &leasev1.Lease{})
	return fake.NewClientBuilder().WithScheme(scheme).Build()
}

func read(t *testing.T, c client.Client) Holder { return must(Read(t.Context(), c)) }

func take(t *testing.T, c client.Client, replica string) {
	t.Helper()
	if err := (Lease{Client: c, Replica: replica}).Take(t.Context(), read(t, c), roll); err != nil {
		t.Fatal(err)
	}
}

func edit(t *testing.T, c client.Client, change func(*leasev1.Lease)) {
	t.Helper()
	object := read(t, c).object
	change(object)
	if err := c.Update(t.Context(), object); err != nil {
		t.Fatal(err)
	}
}

// forestalled lets another write land just ahead of the first update.
func forestalled(c client.WithWatch, write func()) client.Client {
	return interceptor.NewClient(c, interceptor.Funcs{Update: func(ctx context.Context, c client.WithWatch, o client.Object, _ ...client.UpdateOption) error {
		write()
		write = func() {}
		return c.Update(ctx, o)
	}})
}

func TestOfTwoWhoReadTheSameLeaseOnlyOneTakesIt(t *testing.T) {
	c := newCluster()
	for _, lost := range []func(error) bool{apierrors.IsAlreadyExists, apierrors.IsConflict} {
		seen := read(t, c)
		take(t, c, "a")
		if err := (Lease{Client: c, Replica: "b"}).Take(t.Context(), seen, roll); !lost(err) {
			t.Errorf("the later write gave %v", err)
		}
		if now := read(t, c); now.Identity != "a" || now.Version() == seen.Version() {
			t.Errorf("%q holds it at version %q, and it was read at %q", now.Identity, now.Version(), seen.Version())
		}
	}
}

func TestOnlyAChangeOfHolderIsATransition(t *testing.T) {
	c := newCluster()
	for i, holder := range []string{"a", "a", "b", "b"} {
		take(t, c, holder)
		if spec := read(t, c).object.Spec; int(*spec.LeaseTransitions) != i/2 || *spec.LeaseDurationSeconds != 15 {
			t.Errorf("write %d left %v", i, spec.String())
		}
	}
}

func TestALeaseThatHasRunOutHasAHolderButNoLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster()
		take(t, c, "a")
		fresh := read(t, c)
		time.Sleep(Duration + time.Second)
		if old := read(t, c); fresh.Leader() != "a" || old.Leader() != "" || old.Identity != "a" {
			t.Errorf("it was %+v, and then %+v", fresh, old)
		}
	})
}

func TestResignOutlastsALateRenewalAndSparesASuccessor(t *testing.T) {
	for writer, remains := range map[string]string{"a": "", "b": "b"} {
		c := newCluster()
		take(t, c, "a")
		held, err := Lease{Client: forestalled(c, func() { take(t, c, writer) }), Replica: "a"}.Resign(t.Context())
		if now := read(t, c); err != nil || held != (remains == "") || now.Identity != remains || now.LastEpoch != roll.Epoch {
			t.Errorf("after a write by %s it gave %v and %v, and left %+v", writer, held, err, now)
		}
	}
}

func TestARenewalThatArrivesAfterResignIsRefused(t *testing.T) {
	c := newCluster()
	take(t, c, "a")
	a, seen := Lease{Client: c, Replica: "a"}, read(t, c)
	must(a.Resign(t.Context()))
	if err := a.Take(t.Context(), seen, roll); !apierrors.IsConflict(err) {
		t.Errorf("it gave %v", err)
	}
}

func TestResignReportsAWriteThatFails(t *testing.T) {
	c, away := newCluster(), errors.New("away")
	take(t, c, "a")
	failing := interceptor.NewClient(c, interceptor.Funcs{Update: func(context.Context, client.WithWatch, client.Object, ...client.UpdateOption) error { return away }})
	if held, err := (Lease{Client: failing, Replica: "a"}).Resign(t.Context()); held || !errors.Is(err, away) {
		t.Errorf("it gave %v and %v", held, err)
	}
}

func TestAHolderOfTheReleaseBeforeTheRingLeadsNone(t *testing.T) {
	c := newCluster()
	take(t, c, "a")
	edit(t, c, func(l *leasev1.Lease) { l.Spec.HolderIdentity = new("old") })
	if h := read(t, c); h.Leader() != "old" || !reflect.DeepEqual(h.Roll, model.Roll{}) || h.LastEpoch != roll.Epoch {
		t.Errorf("it reads as %+v", h)
	}
}

// The file is what a release has written into clusters, so it is never recorded again.
func TestTheStoredRollIsReadAndWrittenAsInVersion1(t *testing.T) {
	golden, c := strings.TrimSpace(string(must(os.ReadFile("testdata/roll-v1.json")))), newCluster()
	take(t, c, "a")
	if written := read(t, c).object.Annotations["suture.dev/ring"]; written != golden {
		t.Errorf("it is written as %s", written)
	}
	for _, text := range []string{golden, strings.Replace(golden, `"v":1`, `"v":2,"added":[1]`, 1)} {
		edit(t, c, func(l *leasev1.Lease) { l.Annotations["suture.dev/ring"] = text })
		if got := read(t, c).Roll; !reflect.DeepEqual(got, roll) {
			t.Errorf("%s reads as %+v", text, got)
		}
	}
}

func FuzzDecodeRoll(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/roll-v1.json"))))
	for _, seed := range []string{"", "null", `{"epoch":3}`, `{"v":1,"epoch":3,"term":-1}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stored := decodeRoll(text)
		if stored.Version < rollVersion && !reflect.DeepEqual(stored, storedRoll{}) {
			t.Fatalf("a part of what was refused is kept: %+v", stored)
		}
		written, err := json.Marshal(stored)
		if again := decodeRoll(string(written)); err == nil && (again.Ring != stored.Ring || again.Term != stored.Term || again.Replica != stored.Replica) {
			t.Fatalf("%+v reads back as %+v", stored, again)
		}
	})
}
