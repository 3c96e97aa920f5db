package disk

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

// hungAfter is longer than a window, and than any write that a disk which works should take.
const hungAfter = 10 * time.Second

// Store is Raft's log and stable store, on BoltDB. Raft panics when it cannot save its term or read an entry, and BoltDB
// when its file is damaged. Either would end a process that still has webhooks to answer, so here a failure ends only the member.
type Store struct {
	// Failed is called before the call that failed returns. It must silence the member, which is then spared the truth.
	Failed func(error)

	bolt    *raftboltdb.BoltStore
	path    string
	writing sync.Mutex
	span    span
	values  values
	failure atomic.Pointer[error]
}

// Shield turns a panic into an error, be it from a fault in a mapped file that was cut short.
func Shield(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it is damaged: %v", p)
		}
	}()
	return f()
}

// do makes no call after the first failure, since a panic may have left BoltDB locked.
func (s *Store) do(call func() error) error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	err := Shield(call)
	if failed(err) {
		s.fail(err)
	}
	return err
}

func (s *Store) fail(err error) {
	s.Failed(fmt.Errorf("its disk has failed: %w", err))
	s.failure.CompareAndSwap(nil, &err)
}

// write makes a change, unless the file is too damaged for that to be safe.
func (s *Store) write(change func() error) error {
	// A leader's heartbeats need no disk, so one whose disk hangs would otherwise lead for ever and commit nothing.
	defer time.AfterFunc(hungAfter, func() { s.fail(fmt.Errorf("a write has taken over %v", hungAfter)) }).Stop()
	return s.do(func() error {
		s.writing.Lock()
		defer s.writing.Unlock()
		if err := checkPages(s.path); err != nil {
			return err
		}
		return change()
	})
}

func failed(err error) bool {
	return err != nil && !errors.Is(err, raft.ErrLogNotFound)
}

// Close does not wait, for the same reason.
func (s *Store) Close() {
	if s.bolt != nil {
		go Shield(s.bolt.Close) //nolint:errcheck // nothing is left to write
	}
}
