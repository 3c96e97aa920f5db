package disk

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

// Store is Raft's log and stable store, on BoltDB. Raft panics when it cannot save its term or read an entry, and BoltDB
// when its file is damaged. Either would end a process that still has webhooks to answer, so here a failure ends only the member.
type Store struct {
	// Failed is called before the call that failed returns. It must silence the member, which is then spared the truth.
	Failed func(error)

	bolt    *raftboltdb.BoltStore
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
		s.Failed(fmt.Errorf("its disk has failed: %w", err))
		s.failure.CompareAndSwap(nil, &err)
	}
	return err
}

func failed(err error) bool {
	return err != nil && !errors.Is(err, raft.ErrLogNotFound) && !errors.Is(err, raftboltdb.ErrKeyNotFound)
}

func get[T any](s *Store, call func() (T, error)) (value T, err error) {
	err = s.do(func() (err error) {
		value, err = call()
		return err
	})
	return value, err
}

// Close does not wait, for the same reason.
func (s *Store) Close() {
	if s.bolt != nil {
		go Shield(s.bolt.Close) //nolint:errcheck // nothing is left to write
	}
}

// FirstIndex gives that of the oldest entry.
func (s *Store) FirstIndex() (uint64, error) { return get(s, s.bolt.FirstIndex) }

// LastIndex gives that of the newest entry.
func (s *Store) LastIndex() (uint64, error) { return get(s, s.bolt.LastIndex) }

// GetLog gives an empty entry once the disk has failed.
func (s *Store) GetLog(index uint64, log *raft.Log) error {
	err := s.do(func() error { return s.bolt.GetLog(index, log) })
	if failed(err) {
		*log = raft.Log{Index: index, Type: raft.LogNoop}
		return nil
	}
	return err
}

// StoreLog appends an entry.
func (s *Store) StoreLog(log *raft.Log) error { return s.StoreLogs([]*raft.Log{log}) }

// StoreLogs appends entries.
func (s *Store) StoreLogs(logs []*raft.Log) error {
	return s.do(func() error { return s.bolt.StoreLogs(logs) })
}

// DeleteRange removes entries, both ends included.
func (s *Store) DeleteRange(first, last uint64) error {
	return s.do(func() error { return s.bolt.DeleteRange(first, last) })
}

// IsMonotonic has Raft clear the log when it installs a snapshot, so that a gap in it can only be damage.
func (*Store) IsMonotonic() bool { return true }

// Get reads a vote.
func (s *Store) Get(key []byte) ([]byte, error) {
	return get(s, func() ([]byte, error) { return s.bolt.Get(key) })
}

// Set saves a vote.
func (s *Store) Set(key, value []byte) error {
	return s.do(func() error { return s.bolt.Set(key, value) })
}

// GetUint64 reads a term.
func (s *Store) GetUint64(key []byte) (uint64, error) {
	return get(s, func() (uint64, error) { return s.bolt.GetUint64(key) })
}

// SetUint64 saves a term. It reports a failure only to Failed.
func (s *Store) SetUint64(key []byte, value uint64) error {
	_ = s.do(func() error { return s.bolt.SetUint64(key, value) })
	return nil
}
