//go:build e2e

package examples_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/lab/audit"
)

const failover = "postgres-failover"

func postgresFailsOver(e *example) {
	d, backups := startDatabase(e, "cheap"), provideVolume(e)
	e.measured("to set up")
	e.adopt("postgresql", edits{"@every 6h": "@every 10s"})
	checkBackups(d, backups)

	// With its control file gone, the primary cannot come back from its crash.
	d.awaitWriting()
	_, _ = e.Run(e.Context(), e.Cluster.Kubectl(), "", "exec", "-n", e.Namespace, "postgres-a-0", "-c", "postgres", "--", // it dies with the container
		"sh", "-c", `rm "$PGDATA/global/pg_control" && kill -QUIT 1`)
	e.measured("until the crash")
	run := e.run(failover, 1, v1alpha1.RunAwaitingApproval)
	e.measured("from the crash to the request for approval")
	checkStandbyIsUntouched(d, 1)

	e.CLI("runbook", "approve", run.Name)
	e.run(failover, 1, v1alpha1.RunSucceeded)
	e.measured("from the approval to the run's success")
	checkFailedOver(d)
}

// On a node that is cut off, the primary runs on, and nobody can tell whether it still serves.
func postgresAwaitsItsFence(e *example) {
	d := startDatabase(e, "doomed")
	e.adopt("postgresql", edits{"timeout: 3m": "timeout: 20s"})
	e.Kubectl("delete", "runbook/postgres-backup")
	d.awaitWriting()
	e.measured("to set up")

	e.Must(e.Node(doomedNode).Unplug())
	e.CLI("runbook", "approve", e.run(failover, 1, v1alpha1.RunAwaitingApproval).Name)
	e.measured("from the cut to the request for approval")
	e.Says(e.run(failover, 1, v1alpha1.RunFailed).Status.Message, "fenced")
	e.measured("from the approval to the run's failure")
	var old corev1.Pod
	e.get("postgres-a-0", &old)
	equal(e, "the old primary is Terminating", old.DeletionTimestamp != nil, true)
	checkStandbyIsUntouched(d, 0)

	e.Must(e.Node(doomedNode).PlugIn())
	e.Kubectl("wait", "pod/postgres-a-0", "--for=delete", "--timeout="+e.Patience.String())
	e.measured("from the node's return until the old primary was gone")
	e.CLI("runbook", "run", failover)
	e.CLI("runbook", "approve", e.run(failover, 2, v1alpha1.RunAwaitingApproval).Name)
	e.run(failover, 2, v1alpha1.RunSucceeded)
	e.measured("for a second run, by hand")
	checkFailedOver(d)
}

// provideVolume gives the example's claim a directory, which all the lab's nodes can reach.
func provideVolume(e *example) (dir string) {
	dir = e.T.TempDir()
	e.Must(os.Chmod(dir, 0o777))
	e.Given(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: NAMESPACE}, spec: {capacity: {storage: 10Gi},
		accessModes: [ReadWriteOnce], hostPath: {path: %q}, claimRef: {namespace: NAMESPACE, name: postgres-backups}}}`, dir))
	return dir
}

var someOrders = regexp.MustCompile(`^public\.orders\|[1-9]\d*\n$`)

// checkBackups lets the schedule take a good backup, and then one that dumps well but cannot be restored.
func checkBackups(d *database, dir string) {
	const backup = "postgres-backup"
	equal(d.example, "the trigger", d.run(backup, 1, v1alpha1.RunSucceeded).Spec.Trigger.Type, v1alpha1.BySchedule)
	d.measured("from the Runbook to a checked backup")
	kept, err := filepath.Glob(filepath.Join(dir, "*Z", "counts"))
	d.Must(err)
	if len(kept) == 0 || !someOrders.MatchString(read(d.Story, kept[0])) {
		d.T.Fatalf("no backup of the orders is among %v", kept)
	}

	d.query(d.service, `
		create function allowed() returns boolean language sql as 'select true';
		create table coupons (code int check (allowed()));
		insert into coupons values (1);
		create or replace function allowed() returns boolean language sql as 'select false'`)
	failed := func(r v1alpha1.RunbookRun) bool { return r.Status.Phase == v1alpha1.RunFailed }
	d.Until("a backup to fail", func() bool { return slices.ContainsFunc(d.runs(backup), failed) })
	d.measured("until a backup that cannot be restored had failed")
	runs := d.runs(backup)
	d.Says(runs[slices.IndexFunc(runs, failed)].Status.Message, "restore-and-check")
	d.Kubectl("delete", "runbook", backup)
}

func (d *database) primaries() int32 {
	var set appsv1.StatefulSet
	d.get("postgres-a", &set)
	return *set.Spec.Replicas
}

func (d *database) selected() string {
	var service corev1.Service
	d.get("postgres", &service)
	return service.Spec.Selector["instance"]
}

func checkStandbyIsUntouched(d *database, primaries int32) {
	d.T.Helper()
	equal(d.example, "the replicas of postgres-a", d.primaries(), primaries)
	equal(d.example, "the Service's instance", d.selected(), "a")
	equal(d.example, "postgres-b is a standby", d.query(d.standby, "select pg_is_in_recovery()"), "t")
}

// checkFailedOver also reads, in the audit log, that the old primary's own kubelet had removed it before the promotion began.
func checkFailedOver(d *database) {
	d.T.Helper()
	equal(d.example, "the replicas of postgres-a", d.primaries(), 0)
	equal(d.example, "the Service's instance", d.selected(), "b")
	d.checkNothingWasLost()

	log, err := d.Audit()
	d.Must(err)
	removals := log.Where(func(a audit.Entry) bool {
		return a.Namespace == d.Namespace && a.Name == "postgres-a-0" && a.RemovesPod() && a.Succeeded() && strings.HasPrefix(a.User, "system:node:")
	})
	changes := d.changes()
	promotion, move := changes[len(changes)-2], changes[len(changes)-1]
	if len(removals) == 0 || promotion.Resource != "jobs" || move.Resource != "services" || promotion.Time.Before(removals[0].Time) {
		d.T.Errorf("the order should be fence, promotion, Service:\n%s\n%s", removals, changes)
	}
}
