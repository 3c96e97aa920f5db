package app

import (
	"net"
	"testing"
)

// filesOnly is a cluster for calls that never reach the API.
type filesOnly struct {
	Cluster
	dir string
}

func (c filesOnly) Dir() string { return c.dir }

func (filesOnly) Within(f func() error) error { return f() }

func TestAnExternalKeepsItsPortThroughAnOutage(t *testing.T) {
	cluster := filesOnly{dir: t.TempDir()}
	db, err := Outside(cluster, "db")
	must(t, err)
	defer func() { must(t, db.Close()) }()
	web := New(cluster, "shop", "web")
	must(t, web.Needs(db, Exits))

	for i, step := range []struct {
		do func() error
		up bool
	}{{db.Start, true}, {db.Stop, false}, {db.Stop, false}, {db.Start, true}, {db.Stop, false}, {db.Start, true}} {
		must(t, step.do())
		connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", db.Address())
		if err == nil {
			must(t, connection.Close())
		}
		if needs := web.faults.Read("pod").Needs; (err == nil) != step.up || len(needs) != 1 || needs[0].Met != step.up {
			t.Errorf("step %d: dialling gave %v and the needs are %v, want up=%t", i, err, needs, step.up)
		}
		if rival, err := new(net.ListenConfig).Listen(t.Context(), "tcp", db.Address()); err == nil {
			t.Errorf("step %d: another listener took the port", i)
			must(t, rival.Close())
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
