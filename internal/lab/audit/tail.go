package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
)

// Tail follows a log as it grows. It parses each entry once, so that many can poll it without starving the cluster.
type Tail struct {
	mu     sync.Mutex
	log    Log
	offset int64
}

// Read gives every entry so far. A last line that is cut short is left for the next call.
func (t *Tail) Read(file io.ReaderAt) (Log, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	start := t.offset
	// In a process that simulates many nodes, each read waits its turn behind them all.
	unread := bufio.NewReaderSize(io.NewSectionReader(file, start, math.MaxInt64), 256<<10)
	for decoder := json.NewDecoder(unread); ; {
		var e event
		switch err := decoder.Decode(&e); {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return slices.Clip(t.log), nil
		case err != nil:
			return nil, fmt.Errorf("reading entry %d of the audit log: %w", len(t.log)+1, err)
		}
		t.log, t.offset = append(t.log, e.entry()), start+decoder.InputOffset()
	}
}
