package audit

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOnlyRealRemovalsCount(t *testing.T) {
	const (
		eviction = `"verb":"create","objectRef":{"resource":"pods","subresource":"eviction","namespace":"shop"}`
		deletion = `"verb":"delete","objectRef":{"resource":"pods","namespace":"shop"}`
		timedOut = `,"responseStatus":{"code":504}`
		accepted = `,"responseStatus":{"code":201}`
	)
	for name, test := range map[string]struct {
		fields           string
		removals, writes int
	}{
		"eviction":                 {eviction + accepted, 1, 1},
		"deletion":                 {deletion + accepted, 1, 1},
		"refused":                  {eviction + `,"responseStatus":{"code":429}`, 0, 1},
		"dry run in the query":     {eviction + accepted + `,"requestURI":"/x?dryRun=All"`, 0, 1},
		"dry run in the eviction":  {eviction + accepted + `,"requestObject":{"deleteOptions":{"dryRun":["All"]}}`, 0, 1},
		"dry run in the deletion":  {deletion + accepted + `,"requestObject":{"dryRun":["All"]}`, 0, 1},
		"timed out, and landed":    {eviction + timedOut + `,"requestObject":{"deleteOptions":{"preconditions":{"uid":"gone"}}}`, 1, 1},
		"timed out, and did not":   {deletion + timedOut + `,"requestObject":{"preconditions":{"uid":"live"}}`, 0, 1},
		"another namespace":        {`"verb":"delete","objectRef":{"resource":"pods","namespace":"bank"}` + accepted, 0, 1},
		"a read is neither of two": {`"verb":"get","objectRef":{"resource":"pods","namespace":"shop"}` + accepted, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := new(Tail).Read(strings.NewReader(`{"user":{"username":"u"},` + test.fields + "}\n" + `{"user":{"userna`))
			if err != nil {
				t.Fatal(err)
			}
			if removals, writes := len(log.Removals("u", "shop", []string{"live"})), len(log.Writes("u", time.Time{})); removals != test.removals || writes != test.writes {
				t.Errorf("got %d removals and %d writes, want %d and %d", removals, writes, test.removals, test.writes)
			}
		})
	}
}

func TestAGrowingLogGivesEachEntryOnce(t *testing.T) {
	const text = `{"verb":"get"}` + "\n" + `{"verb":"list"}` + "\n" + `{"verb":"patch"}` + "\n"
	var tail Tail
	for written := range len(text) + 1 {
		log, err := tail.Read(strings.NewReader(text[:written]))
		if want := strings.Count(text[:written], "}"); err != nil || len(log) != want {
			t.Fatalf("%q gave %d entries, not %d: %v", text[:written], len(log), want, err)
		}
	}
}

func TestAPodIsRemovedOnceHoweverManyCallsTimedOut(t *testing.T) {
	for _, codes := range [][]int{{504, 200}, {504, 504}} {
		var log Log
		for i, code := range codes {
			log = append(log, Entry{Time: time.Unix(int64(i), 0), Verb: "delete", Resource: "pods", UID: "gone", Code: code})
		}
		if removals := log.Removals("", "", nil); len(removals) != 1 || removals[0] != log[1] {
			t.Errorf("the answers %v gave:\n%s", codes, removals)
		}
	}
}

func TestAReactionIsTimedFromStoredWritesAlone(t *testing.T) {
	report := func(pod string, second int64, code int) Entry {
		return Entry{Time: time.Unix(second, 0), User: "system:node:n", Verb: "update", Resource: "pods", Subresource: "status", Name: pod, Code: code}
	}
	log := Log{
		report("a", 1, 200), report("a", 2, 409), report("a", 3, 200), report("a", 4, 200), report("b", 5, 200),
		{User: "u", Verb: "patch", Resource: "nodes", Name: "n", Code: 200, DryRun: true},
		{User: "u", Verb: "get", Resource: "nodes", Name: "n", Code: 200},
		{User: "u", Verb: "patch", Resource: "nodes", Name: "n", Code: 200},
	}
	if got := log.PodReports("n", time.Unix(2, 0)); !slices.Equal(got, Log{log[2], log[4]}) {
		t.Errorf("the pods' reports are:\n%s", got)
	}
	if got := log.NodeChanges("u", "n"); !slices.Equal(got, log[7:]) {
		t.Errorf("the node's changes are:\n%s", got)
	}
}

func TestAnEntryTellsWhatAdmissionMadeOfIt(t *testing.T) {
	log, err := new(Tail).Read(strings.NewReader(`
{"annotations":{"window.suture.dev/window":"1.2.3","window.suture.dev/expires":"1970-01-01T00:00:07.5Z"}}
{"annotations":{"failed-open.validating.webhook.admission.k8s.io/round_0_index_1":"hold.suture.dev"}}`))
	if err != nil {
		t.Fatal(err)
	}
	if want := (Log{{Window: "1.2.3", WindowEnd: time.UnixMilli(7500).UTC()}, {FailedOpen: true}}); !slices.Equal(log, want) {
		t.Errorf("the entries are %#v", log)
	}
}
