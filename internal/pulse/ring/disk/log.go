package disk

import (
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/raft"
)

// span is which entries the log should have. Both ends are zero if it is empty.
type span struct {
	mu          sync.Mutex
	first, last uint64
}

func (s *span) ends() (first, last uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.first, s.last
}

func (s *span) has(index uint64) bool {
	first, last := s.ends()
	return index > 0 && first <= index && index <= last
}

func (s *span) add(first, last uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first == 0 {
		s.first = first
	}
	s.last = last
}

// drop takes from one end or the other, as Raft does.
func (s *span) drop(first, last uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case first <= s.first && last >= s.last:
		s.first, s.last = 0, 0
	case first <= s.first:
		s.first = max(s.first, last+1)
	default:
		s.last = min(s.last, first-1)
	}
}

// FirstIndex gives that of the oldest entry.
func (s *Store) FirstIndex() (uint64, error) {
	first, _ := s.span.ends()
	return first, nil
}

// LastIndex gives that of the newest entry.
func (s *Store) LastIndex() (uint64, error) {
	_, last := s.span.ends()
	return last, nil
}

// GetLog gives an empty entry once the disk has failed.
func (s *Store) GetLog(index uint64, log *raft.Log) error {
	err := s.do(func() error { return s.readEntry(index, log) })
	if failed(err) {
		*log = raft.Log{Index: index, Type: raft.LogNoop}
		return nil
	}
	return err
}

func (s *Store) readEntry(index uint64, log *raft.Log) error {
	if !s.span.has(index) {
		return raft.ErrLogNotFound
	}
	*log = raft.Log{}
	switch err := s.bolt.GetLog(index, log); {
	case errors.Is(err, raft.ErrLogNotFound) && s.span.has(index): // it may have been compacted meanwhile
		return fmt.Errorf("entry %d is lost", index)
	case err != nil:
		return err
	}
	return unsealEntry(index, log)
}

// StoreLog appends an entry.
func (s *Store) StoreLog(log *raft.Log) error { return s.StoreLogs([]*raft.Log{log}) }

// StoreLogs appends entries.
func (s *Store) StoreLogs(logs []*raft.Log) error {
	sealed := make([]*raft.Log, len(logs))
	for i, log := range logs {
		sealed[i] = sealEntry(*log)
	}
	err := s.write(func() error { return s.bolt.StoreLogs(sealed) })
	if err == nil && len(logs) > 0 {
		s.span.add(logs[0].Index, logs[len(logs)-1].Index)
	}
	return err
}

// DeleteRange removes entries, both ends included.
func (s *Store) DeleteRange(first, last uint64) error {
	s.span.drop(first, last)
	return s.write(func() error { return s.bolt.DeleteRange(first, last) })
}

// IsMonotonic has Raft clear the log when it installs a snapshot, so that a gap in it can only be damage.
func (*Store) IsMonotonic() bool { return true }

// readLog finds damage now that Raft would find later. The log is short.
func (s *Store) readLog() error {
	first, firstErr := s.bolt.FirstIndex()
	last, lastErr := s.bolt.LastIndex()
	if err := errors.Join(firstErr, lastErr); err != nil || first == 0 && last == 0 {
		return err
	}
	if first > last {
		return fmt.Errorf("its log runs from entry %d to %d", first, last)
	}
	s.span.add(first, last)
	for index := first; index <= last; index++ {
		if err := s.readEntry(index, new(raft.Log)); err != nil {
			return err
		}
	}
	return nil
}
