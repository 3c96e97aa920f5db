package disk

import (
	"encoding/json"
	"fmt"
	"strconv"
	"sync"

	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
)

var valuesKey = []byte("SutureValues")

// values are the identity, the term and the vote. They are stored as one record, so that none can be lost by itself.
type values struct {
	mu    sync.Mutex
	byKey map[string][]byte
}

func (s *Store) readValues() error {
	record, err := s.bolt.Get(valuesKey)
	if err == nil {
		record, err = unseal(record)
	}
	if err != nil {
		return fmt.Errorf("read whose it is: %w", err)
	}
	return json.Unmarshal(record, &s.values.byKey)
}

func (s *Store) writeValue(key, value []byte) error {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	if s.values.byKey == nil {
		s.values.byKey = map[string][]byte{}
	}
	s.values.byKey[string(key)] = value
	record, err := json.Marshal(s.values.byKey)
	if err != nil {
		return err
	}
	return s.bolt.Set(valuesKey, seal(record))
}

// Get reads a vote.
func (s *Store) Get(key []byte) ([]byte, error) {
	s.values.mu.Lock()
	defer s.values.mu.Unlock()
	if value, found := s.values.byKey[string(key)]; found {
		return value, nil
	}
	return nil, raftboltdb.ErrKeyNotFound
}

// Set saves a vote.
func (s *Store) Set(key, value []byte) error {
	return s.write(func() error { return s.writeValue(key, value) })
}

// GetUint64 reads a term.
func (s *Store) GetUint64(key []byte) (uint64, error) {
	value, err := s.Get(key)
	if err != nil {
		return 0, err
	}
	return strconv.ParseUint(string(value), 10, 64)
}

// SetUint64 saves a term. It reports a failure only to Failed.
func (s *Store) SetUint64(key []byte, value uint64) error {
	_ = s.Set(key, strconv.AppendUint(nil, value, 10))
	return nil
}
