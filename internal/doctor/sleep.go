package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/core/sleep"
	"suture.dev/suture/internal/evaluate"
	"suture.dev/suture/internal/install"
	"suture.dev/suture/internal/install/chart"
	"suture.dev/suture/internal/kube"
	"suture.dev/suture/internal/sense/watch"
)

// sleepFacts are those of scheduled sleep. The last two are read only where it is on.
type sleepFacts struct {
	fact[model.Sleep]
	sight    watch.SleepSight
	webhooks fact[[]theirWebhook]
	crd      fact[definition]
	grants   fact[[]grant]
}

// read looks at every workload even with sleep off, or with no CRD left: only its own annotation may show that one is stranded.
func (s *sleepFacts) read(ctx context.Context, c *kube.Cluster) {
	view := evaluate.NewView()
	s.sight, s.err = (&watch.Watcher{Cluster: c, Sink: view.Apply}).ReadSleep(ctx)
	if s.value = view.Snapshot().Sleep; !s.sight.NoCRD {
		s.webhooks = theirWebhooks(ctx, c)
	}
}

// askOfSleep holds an install that has sleep on to what the chart gives such a one.
func (f *facts) askOfSleep(ctx context.Context, c *kube.Cluster) (err error) {
	if f.wanted, err = fromChart(true); err != nil {
		return err
	}
	f.readConfinement(ctx, c)
	f.sleep.crd = getDefinition(ctx, c, client.ObjectKey{Name: f.wanted.sleepInfos.Metadata.Name})
	if namespaces, _ := f.watched(); !f.account.missing() {
		f.sleep.grants.value, f.sleep.grants.err = review(ctx, c, namespaces, func(n install.Need) bool { return n.Role.Part == chart.SleepPart })
	}
	return nil
}

// keeper takes the Deployment's word where the leader cannot be asked.
func (f *facts) keeper() report.Keeper {
	k := report.Keeper{Leaderless: f.leaderless() || f.absent(), Setup: f.answer.value.Setup, NoRecords: f.sleep.sight.NoRecords}
	if flags, known := f.flags(); known && k.Setup.Release == "" {
		k.Setup = model.Setup{Release: f.release, Namespaces: flags.Namespaces, Sleep: flags.Sleep}
	}
	return k
}

func (f *facts) sleepOn() bool { return f.keeper().Setup.Sleep }

func (f *facts) kubeGreenRuns() bool { return f.sleep.value.KubeGreen != (model.Subject{}) }

func (f *facts) sleepInfos() (n int) {
	for _, d := range f.sleep.value.Dormitories {
		n += len(d.SleepInfos)
	}
	return n
}

// hasPatches is true if a SleepInfo has some in a namespace or, with no name, in any.
func (f *facts) hasPatches(namespace string) bool {
	return slices.ContainsFunc(f.sleep.value.Dormitories, func(d model.Dormitory) bool {
		return (namespace == "" || d.Namespace == namespace) && slices.ContainsFunc(d.SleepInfos, func(i model.SleepInfo) bool { return len(i.Spec.Patches) > 0 })
	})
}

// serve gives the step by which a namespace's SleepInfos come to be acted on.
func (f *facts) serve(namespace string) string {
	switch k := f.keeper(); {
	case f.absent():
		return "suture install --sleep --set image.repository=REPOSITORY"
	case k.Setup.Release != "" && !k.Setup.Sleep && f.tool() == outside:
		return "start the replicas with --sleep, after: suture install --crds-only --sleep && kubectl apply -f deploy/" + sleepRBAC
	case k.Setup.Release != "" && !k.Setup.Sleep:
		return f.reinstall("", "sleep.enabled=true")
	case k.Leaderless:
		return "have a replica lead, with sleep on"
	case k.Lacks(namespace) != "":
		return f.watchToo(namespace)
	default:
		return "if it lasts, the leader's log says why"
	}
}

const sleepRBAC = "rbac/optional/sleep.yaml"

func sleepPermissions(f *facts) finding {
	switch {
	case !f.sleepOn() || f.account.missing():
		return finding{}
	case !f.sleep.grants.found():
		return unseen(f.sleep.grants.err)
	}
	denied := f.denied(f.sleep.grants.value, func(grant) bool { return true })
	if len(denied) == 0 {
		return ok("the account has all that sleep needs")
	}
	return failed("sleep is on, and the account lacks %s for it", model.Counted(len(denied), "permission", "permissions")).
		with(byReason(denied)...).mend(f.reinstall(sleepRBAC, "sleep.enabled=true"))
}

func sleepDefinition(f *facts) finding {
	const step = "suture install --crds-only --sleep"
	switch lacks := f.sleep.crd.value.lacks(f.wanted.sleepInfos); {
	case !f.sleepOn():
		return finding{}
	case f.sleep.crd.missing() || f.sleep.sight.NoCRD:
		return failed("sleep is on, and the cluster has no CRD for SleepInfo").mend(step)
	case f.sleep.crd.hidden():
		return unseen(f.sleep.crd.err)
	case lacks != "":
		return warning("it is kube-green's, or is stale, so the API server drops some of what Suture reads and writes").
			with("it lacks " + lacks).mend("do not delete it, which deletes every SleepInfo; upgrade it in place: " + step)
	default:
		return ok("SleepInfo is served, with every field of this release")
	}
}

// kubeGreen says nothing of one that lives beside a Suture with sleep off.
func kubeGreen(f *facts) finding {
	if !f.sleepOn() && (f.kubeGreenRuns() || f.sleepInfos() == 0) {
		return finding{}
	}
	if running := f.sleep.value.KubeGreen; f.kubeGreenRuns() {
		return warning("kube-green runs, so Suture puts nothing to sleep").with(running.String()).mend("to hand over: kubectl scale " + running.Args() + " --replicas=0")
	}
	found := failed("its webhook has no pod behind it, and so blocks every write to a SleepInfo")
	for _, w := range f.sleep.webhooks.value {
		if w.podless {
			found = found.with(KubeGreenWebhook + " in " + w.configuration).mend(w.removal())
		}
	}
	switch {
	case len(found.Details) > 0 && !f.sleepOn():
		found.Result = report.GradeWarning
		return found
	case len(found.Details) > 0:
		return found
	case f.sleepOn() && f.sleep.webhooks.hidden():
		return unseen(f.sleep.webhooks.err)
	default:
		return finding{}
	}
}

func schedules(f *facts) finding {
	switch {
	case !f.sleep.found() && (f.sleepOn() || f.sleepInfos() > 0): // they may be served by a kube-green that the user cannot see
		return unseen(f.sleep.err)
	case f.sleepInfos() == 0 || (f.kubeGreenRuns() && !f.sleepOn()):
		return finding{}
	}
	idle, keeper := warning("some SleepInfos are not acted on in full"), f.keeper()
	for _, d := range f.sleep.value.Dormitories {
		for _, info := range d.SleepInfos {
			if why := keeper.Unserved(&d, &info, f.now); why != "" {
				idle = idle.with(fmt.Sprintf("%s/%s: %s", info.Namespace, info.Name, why)).mend(f.serve(d.Namespace))
			} else if why := report.Stalls(&info); why != "" {
				idle = idle.with(fmt.Sprintf("%s/%s: %s", info.Namespace, info.Name, why)).mend("suture sleep status -n " + d.Namespace)
			}
		}
	}
	if len(idle.Details) > 0 {
		return idle
	}
	return ok("%s served", model.Counted(f.sleepInfos(), "SleepInfo is", "SleepInfos are"))
}

// sleepers finds those of patched kinds by their namespace's record.
func sleepers(f *facts) finding {
	stranded, keeper := failed("some objects are asleep, and nothing will wake them"), f.keeper()
	for _, d := range f.sleep.value.Dormitories {
		var names []string
		for _, s := range sleep.Census(&d) {
			names = append(names, s.Short())
		}
		for _, k := range d.Record.Spec.Kinds {
			if k.IdleSince.IsZero() {
				names = append(names, "some of the kind "+k.Kind)
			}
		}
		if why := keeper.Lacks(d.Namespace); why != "" && len(names) > 0 {
			stranded = stranded.with(fmt.Sprintf("in %s: %s. %s", d.Namespace, strings.Join(few(names), ", "), why)).mend(f.serve(d.Namespace))
			continue
		}
		for _, note := range d.Record.Spec.Notes {
			stranded = stranded.with(strings.TrimSuffix("in "+d.Namespace+", "+note.Object, ", ") + ": " + note.Message).mend("suture sleep status -n " + d.Namespace)
		}
	}
	switch {
	case len(stranded.Details) > 0:
		return stranded.mend("to see what each wakes to: suture sleep status -A")
	case !f.sleep.found() && (f.sleepOn() || len(f.sleep.value.Dormitories) > 0):
		return unseen(f.sleep.err)
	default:
		return finding{}
	}
}
