package ring

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	leasev1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/topology"
	"suture.dev/suture/internal/pulse/certs"
	"suture.dev/suture/internal/pulse/fence"
	"suture.dev/suture/internal/pulse/lease"
	"suture.dev/suture/internal/pulse/ring/disk"
	"suture.dev/suture/internal/pulse/ring/wire"
	"suture.dev/suture/internal/pulse/window"
)

// patience has room for a ring that a busy machine has broken to form anew, several times.
const patience = 90 * time.Second

// TestMain runs all the rings at once, since they spend their time waiting.
func TestMain(m *testing.M) {
	succeed(flag.Set("test.parallel", "32"))
	m.Run()
}

func must[T any](v T, err error) T {
	succeed(err)
	return v
}

func succeed(err error) {
	if err != nil {
		panic(err)
	}
}

// world is an API server, and the replicas that use it.
type world struct {
	*testing.T
	api      client.WithWatch
	replicas []*replica

	mu  sync.Mutex
	log bytes.Buffer
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(corev1.SchemeGroupVersion, &corev1.Secret{})
	scheme.AddKnownTypes(leasev1.SchemeGroupVersion, &leasev1.Lease{})
	// The default tracker manages fields, which would take most of the CPU.
	tracker := clienttesting.NewObjectTracker(scheme, serializer.NewCodecFactory(scheme).UniversalDecoder())
	w := &world{T: t, api: fake.NewClientBuilder().WithScheme(scheme).WithObjectTracker(tracker).Build()}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.logged())
		}
	})
	return w
}

// Write takes the replicas' logs.
func (w *world) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

func (w *world) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (w *world) told(message string) bool { return strings.Contains(w.logged(), message) }

func (w *world) await(what string, holds func() bool) {
	w.Helper()
	for began := time.Now(); !holds(); time.Sleep(callEvery) {
		if time.Since(began) > patience {
			w.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (w *world) holder() lease.Holder { return must(lease.Read(w.Context(), w.api)) }

func (w *world) listen() *wire.Port {
	port := must(wire.Listen(w.Context(), "127.0.0.1:0", slog.New(slog.DiscardHandler)))
	w.Cleanup(func() { succeed(port.Close()) })
	return port
}

// replica stands for one process.
type replica struct {
	*Ring
	path string
	// stop ends Run, and waits for it.
	stop func()
	// cut keeps it from reading the API server, with which each of its writes begins.
	cut              atomic.Bool
	wiped, delivered atomic.Int32
}

func (*replica) Unreached() []string       { return nil }
func (*replica) Apply(topology.Event)      {}
func (*replica) Granted(model.WindowBrief) {}
func (r *replica) Delivered(time.Duration) { r.delivered.Add(1) }
func (r *replica) Wiped()                  { r.wiped.Add(1) }

func (r *replica) get(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
	if r.cut.Load() {
		return errors.New("the API server is away")
	}
	return c.Get(ctx, key, o)
}

func (r *replica) db() string { return filepath.Join(r.path, "suture-ring", "raft.db") }

// id is empty while it is no member.
func (r *replica) id() string {
	if m := r.member.Load(); m != nil {
		return m.id()
	}
	return ""
}

// prepare gives a replica that is not yet running.
func (w *world) prepare(port *wire.Port, path string) *replica {
	r, name := &replica{path: path, stop: func() {}}, fmt.Sprint("replica-", len(w.replicas))
	api, log := interceptor.NewClient(w.api, interceptor.Funcs{Get: r.get}), slog.New(slog.NewTextHandler(w, nil)).With("in", name)
	r.Ring = New(Options{
		Port: port, Dir: must(disk.Claim(path)), Certs: must(certs.Open(w.Context(), api, log)), Log: log,
		Lease: lease.Lease{Client: api, Replica: name}, Fence: fence.Secret{Client: api},
		Board: &window.Board{}, Witness: r, Meter: r, Guarded: func() bool { return true },
	})
	w.replicas = append(w.replicas, r)
	w.Cleanup(func() {
		r.stop()
		if m := r.member.Swap(nil); m != nil {
			succeed(m.close())
		}
	})
	return r
}

func (w *world) run(r *replica) *replica {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx) })
	running.Go(func() { r.Certs.Run(ctx) })
	r.stop = func() { cancel(); running.Wait() }
	return r
}

func (w *world) start() *replica { return w.run(w.prepare(w.listen(), w.TempDir())) }

// form starts replicas, and gives their leader once each has a vote.
func (w *world) form(size int) *replica {
	w.Helper()
	for range size {
		w.start()
	}
	return w.awaitVoters(size)
}

// kill leaves a replica's disk as a process that has died would.
func (w *world) kill(r *replica) {
	r.stop()
	if m := r.member.Swap(nil); m != nil {
		m.silence(context.Canceled)
		m.working.Wait()
		succeed(m.raft.Shutdown().Error())
		m.state.Close()
		db := must(os.Open(r.db()))
		succeed(errors.Join(unix.Flock(int(db.Fd()), unix.LOCK_EX), db.Close())) // BoltDB has then let go of it
	}
	succeed(r.Dir.Release())
}

func (w *world) leave(r *replica) {
	r.stop()
	if err := r.Leave(w.Context()); err != nil {
		w.Errorf("%s cannot leave: %v", r.Lease.Replica, err)
	}
}

// grant has each replica try, and gives the one that can, if there is only one and the fence in force is its own.
func (w *world) grant() (leader *replica, granted window.Window) {
	for _, r := range w.replicas {
		ctx, cancel := context.WithTimeout(w.Context(), callTimeout)
		got, err := r.Grant(ctx, []model.Action{eviction}, nil)
		if cancel(); err != nil {
			continue
		}
		if leader != nil || must(fence.Secret{Client: w.api}.Read(w.Context())).Fence != got.Fence || w.holder().Identity != r.Lease.Replica {
			return nil, window.Window{}
		}
		leader, granted = r, got
	}
	return leader, granted
}

var eviction = model.Action{Op: model.Evict, Target: model.Ref{Subject: model.Subject{Namespace: "shop", Name: "web-1"}, UID: "uid-1"}}

func (w *world) awaitLeader() (leader *replica) {
	w.Helper()
	w.await("one replica can grant", func() bool { leader, _ = w.grant(); return leader != nil })
	return leader
}

// awaitVoters gives the leader, once so many replicas are ready in a ring of so many voters.
func (w *world) awaitVoters(voters int) *replica {
	w.Helper()
	w.await(fmt.Sprint(voters, " voters are ready"), func() bool {
		others := func(r *replica) bool { s := r.Standing(); return s.Unready != "" || s.Voters != voters }
		return len(slices.DeleteFunc(slices.Clone(w.replicas), others)) >= voters
	})
	return w.awaitLeader()
}

func (w *world) awaitReady(r *replica) {
	w.Helper()
	w.await(r.Lease.Replica+" is ready", func() bool { return r.Standing().Unready == "" })
}

func (w *world) besides(leader *replica) []*replica {
	return slices.DeleteFunc(slices.Clone(w.replicas), func(r *replica) bool { return r == leader })
}
