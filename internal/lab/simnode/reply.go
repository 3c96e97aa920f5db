package simnode

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// Flaw is what is wrong with a node's metrics.
type Flaw int

const (
	// Sound metrics have none.
	Sound Flaw = iota
	// Slow replies come at a byte a second.
	Slow
	// CutShort replies break off half way.
	CutShort
	// Enormous replies are well formed, with a gibibyte of padding before the figures.
	Enormous
	// Malformed replies turn to nonsense half way.
	Malformed
	// NotANumber makes every series NaN. JSON has no such value, so the summary stays sound.
	NotANumber
	// Backwards makes the counters fall.
	Backwards
)

const enormousSize = 1 << 30

// reply is a sound answer to a scrape.
type reply struct {
	contentType string
	body        []byte
	// padding may go before the body any number of times.
	padding string
}

// send reports no error: a client that hangs up on a flawed reply does right.
func (r reply) send(ctx context.Context, w http.ResponseWriter, flaw Flaw) {
	w.Header().Set("Content-Type", r.contentType)
	half := len(r.body) / 2
	switch flaw {
	case Slow:
		r.trickle(ctx, w)
	case CutShort:
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
		_, _ = w.Write(r.body[:half])
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case Enormous:
		r.flood(w)
	case Malformed:
		_, _ = w.Write(slices.Concat(r.body[:half], []byte("\n}{\"\x00 <html>\n"), r.body[half:]))
	default:
		_, _ = w.Write(r.body)
	}
}

func (r reply) trickle(ctx context.Context, w http.ResponseWriter) {
	for piece := range slices.Chunk(r.body, 1) {
		_, _ = w.Write(piece)
		_ = http.NewResponseController(w).Flush()
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func (r reply) flood(w http.ResponseWriter) {
	chunk := bytes.Repeat([]byte(r.padding), (64<<10)/len(r.padding))
	for sent := 0; sent < enormousSize; sent += len(chunk) {
		if _, err := w.Write(chunk); err != nil {
			return
		}
	}
	_, _ = w.Write(r.body)
}
