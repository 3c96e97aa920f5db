package watch

import (
	"hash/maphash"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/topology"
)

// A ledger tells of a feed's objects, and remembers just enough to tell of what a gap in the watch has hidden.
type ledger struct {
	events func(runtime.Object) (seen, gone topology.Event)
	sink   func(topology.Event)
	seed   maphash.Seed

	mu sync.Mutex
	// told is nil once it is closed.
	told map[key]entry
}

// key stands for a namespace and a name. As in the graph, no one can choose two that share one.
type key uint64

type entry struct {
	// uid and version are only ever compared, so their hashes will do.
	uid, version uint64
	gone         topology.Event
}

func newLedger(events func(runtime.Object) (seen, gone topology.Event), sink func(topology.Event)) *ledger {
	return &ledger{events: events, sink: sink, seed: maphash.MakeSeed(), told: map[key]entry{}}
}

func (l *ledger) keyOf(o client.Object) key {
	return key(maphash.Comparable(l.seed, client.ObjectKeyFromObject(o)))
}

// see tells of an object, unless it has told of that version.
func (l *ledger) see(o client.Object) key {
	l.mu.Lock()
	defer l.mu.Unlock()
	k, uid, version := l.keyOf(o), maphash.String(l.seed, string(o.GetUID())), maphash.String(l.seed, o.GetResourceVersion())
	old, known := l.told[k]
	if l.told == nil || known && old.uid == uid && old.version == version {
		return k
	}
	if known && old.uid != uid { // deleted and made again while the watch was down
		l.sink(old.gone)
	}
	seen, gone := l.events(o)
	l.told[k] = entry{uid, version, gone}
	l.sink(seen)
	return k
}

// lose tells of a deletion by the object's last state, which may be one that it has not seen.
func (l *ledger) lose(o client.Object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.told != nil {
		_, gone := l.events(o)
		delete(l.told, l.keyOf(o))
		l.sink(gone)
	}
}

// keepOnly tells that all others are gone.
func (l *ledger) keepOnly(existing map[key]bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for k, e := range l.told {
		if !existing[k] {
			delete(l.told, k)
			l.sink(e.gone)
		}
	}
}

// close gives what undoes all that it has told. It tells no more, though a list that was called off may still be arriving.
func (l *ledger) close() (gone topology.Several) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.told {
		gone = append(gone, e.gone)
	}
	l.told = nil
	return gone
}
