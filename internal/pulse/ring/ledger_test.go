package ring

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// The files in testdata are what a release sends to its peers, so they are never recorded again.
var (
	issued      = time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	goldenBrief = model.WindowBrief{ID: "3.7.41", Issued: issued, Expires: issued.Add(8 * time.Second), Actions: 1, Holds: 1}
)

func golden(name string) string { return string(must(os.ReadFile("testdata/" + name))) }

// andLater gives a text, and the same as a later release might write it.
func andLater(text string) []string {
	return []string{text, strings.Replace(text, `"v":1`, `"v":2,"added":[1]`, 1)}
}

func TestALogEntryIsReadAndWrittenAsInVersion1(t *testing.T) {
	written := must(json.Marshal(entry{
		Version: entryVersion, Fence: window.Fence{Epoch: 3, Term: 7}, Issued: issued, Expires: goldenBrief.Expires,
		Actions: []window.Permit{window.PermitFor(eviction)},
		Holds:   []model.Hold{{Workload: model.Subject{Kind: "Deployment", Namespace: "shop", Name: "web"}, On: model.HoldPods, Until: issued.Add(time.Minute)}},
	}))
	if string(written)+"\n" != golden("entry-v1.json") {
		t.Errorf("it is written as %s", written)
	}
	for _, text := range andLater(golden("entry-v1.json")) {
		var l ledger
		l.Apply(&raft.Log{Index: 41, Data: []byte(text)})
		l.Apply(&raft.Log{Index: 42, Data: []byte("junk")})
		if l.latest() != goldenBrief {
			t.Errorf("%s reads as %+v", text, l.latest())
		}
	}
}

type sink struct {
	raft.DiscardSnapshotSink
	text bytes.Buffer
}

func (s *sink) Write(p []byte) (int, error) { return s.text.Write(p) }

func TestASnapshotIsReadAndWrittenAsInVersion1(t *testing.T) {
	for _, text := range andLater(golden("snapshot-v1.json")) {
		var l ledger
		var written sink
		succeed(l.Restore(io.NopCloser(strings.NewReader(text))))
		succeed(must(l.Snapshot()).Persist(&written))
		if l.latest() != goldenBrief || written.text.String() != golden("snapshot-v1.json") {
			t.Errorf("%s reads as %+v, and is written as %s", text, l.latest(), &written.text)
		}
	}
}
