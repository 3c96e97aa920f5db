//go:build e2e

package examples_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// database is a primary and its synchronous standby, with a client that never stops writing.
type database struct {
	*example
	// service and standby are the addresses of the Services postgres and postgres-b.
	service, standby string
	stopWriting      func()

	mu sync.Mutex
	// committed has the orders whose commits the client was told of.
	committed []string
}

func startDatabase(e *example, pool string) *database {
	e.deploy("postgres-services", nil)
	d := &database{example: e, service: e.carry("postgres"), standby: e.carry("postgres-b")}
	e.deploy("postgres", edits{"PRIMARY_POOL": pool})
	e.rolledOut("statefulset/postgres-a", "statefulset/postgres-b", "deployment/exporter")
	e.Until("the standby to be synchronous", func() bool {
		state, _ := d.psql(e.Context(), d.service, "select sync_state from pg_stat_replication")
		return state == "sync"
	})
	d.query(d.service, "create table orders (id uuid primary key default gen_random_uuid())")
	d.stopWriting = meanwhile(e.T, func(ctx context.Context) { wait.UntilWithContext(ctx, d.write, time.Second) })
	d.awaitCommits()
	e.sees(`pg_up{NAMESPACE} == 1 unless on () ALERTS{NAMESPACE}`)
	return d
}

// psql gives what was printed, even if a later statement failed.
func (d *database) psql(ctx context.Context, host, script string) (string, error) {
	out, err := d.Run(ctx, postgresHome+"/bin/psql", script, "-XqAt", "-v", "ON_ERROR_STOP=1",
		fmt.Sprintf("host=%s user=postgres password=only-for-this-test connect_timeout=5", host))
	return strings.TrimSpace(out), err
}

func (d *database) query(host, script string) string {
	d.T.Helper()
	out, err := d.psql(d.Context(), host, script)
	d.Must(err)
	return out
}

// write is one connection's worth of orders. The next begins a second later, so a fault may also fall between two.
func (d *database) write(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	out, _ := d.psql(ctx, d.service, strings.Repeat("insert into orders default values returning id; select pg_sleep(0.03);\n", 200))
	d.mu.Lock()
	defer d.mu.Unlock()
	d.committed = append(d.committed, strings.Fields(out)...)
}

func (d *database) commits() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.committed)
}

func (d *database) awaitCommits() {
	d.T.Helper()
	before := d.commits()
	d.Until("writes to work", func() bool { return d.commits() > before })
}

// awaitWriting returns while the client is in the midst of its orders.
func (d *database) awaitWriting() {
	d.T.Helper()
	d.awaitCommits()
	d.Until("the client to connect again", func() bool {
		return d.query(d.service, "select count(*) from pg_stat_activity where wait_event = 'PgSleep'") != "0"
	})
}

func (d *database) checkNothingWasLost() {
	d.T.Helper()
	before := d.commits()
	d.awaitCommits()
	d.stopWriting()
	equal(d.example, "the server behind the Service was a standby", d.query(d.service, "select pg_last_wal_replay_lsn() is not null"), "t")
	lost := d.query(d.service, fmt.Sprintf("select unnest('{%s}'::uuid[]) except select id from orders", strings.Join(d.committed, ",")))
	equal(d.example, "the committed orders that are missing", lost, "")
	d.T.Logf("measured: none of %d committed rows was lost, of which %d came after the run", d.commits(), d.commits()-before)
}
