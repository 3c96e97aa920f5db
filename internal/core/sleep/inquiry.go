package sleep

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

// How often an inquiry is asked: to see a write, while something is unsettled, and at rest.
const askAfterWrite, askUnsettled, askAtRest = time.Second, 10 * time.Second, time.Minute

// inquire asks afresh at each turn of a schedule, so that none is acted on from an old listing.
func (n *night) inquire() {
	var patches, secrets model.SleepInquiry
	var turns, traces string
	for _, w := range n.schedules {
		for target, patch := range w.patches {
			if patch != builtIn {
				patches.Patches = append(patches.Patches, kubegreen.Patch{Target: target, Patch: patch})
			}
		}
		patches.Whole, secrets.Secrets = patches.Whole || w.takingOver(), append(secrets.Secrets, w.Name)
		turns += fmt.Sprintln(w.UID, w.Generation, w.due.Spell.Unix(), w.due.Overridden)
		traces += fmt.Sprintln(w.UID, w.OthersActed.Unix(), w.Timetable != nil && w.Timetable.Spell(n.now).IsZero(), n.snapshot.Sleep.KubeGreen)
	}
	for _, target := range n.kindsAsleep() {
		if !slices.ContainsFunc(patches.Patches, func(p kubegreen.Patch) bool { return p.Target == target }) {
			patches.Patches = append(patches.Patches, kubegreen.Patch{Target: target})
		}
	}
	slices.SortFunc(patches.Patches, func(a, b kubegreen.Patch) int {
		return cmp.Or(compareTargets(a.Target, b.Target), cmp.Compare(a.Patch, b.Patch))
	})
	if patches.Patches = slices.Compact(patches.Patches); len(patches.Patches) > 0 {
		n.patchInquiry = model.Inquiry{For: n.Subject, Topic: model.TopicPatches, Of: digest(fmt.Sprint(patches, turns)), Sleep: &patches}
		if a := n.answerTo(n.patchInquiry); a != nil {
			n.listings = a.Listings
		}
	}
	if len(secrets.Secrets) > 0 {
		n.secretInquiry = model.Inquiry{For: n.Subject, Topic: model.TopicSecrets, Of: digest(traces), Sleep: &secrets}
		n.answerTo(n.secretInquiry)
	}
}

func compareTargets(a, b kubegreen.Target) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

func (n *night) answerTo(q model.Inquiry) *model.Answer {
	if a := n.Answers[q.Topic]; a != nil && a.Of == q.Of {
		return a
	}
	n.awaiting = true
	return nil
}

// kindsAsleep are those of which a patch may have put something to sleep.
func (n *night) kindsAsleep() (targets []kubegreen.Target) {
	for _, k := range n.Record.Spec.Kinds {
		targets = append(targets, k.Target)
	}
	for _, s := range n.Sleepers {
		if !inSight(s) && !slices.Contains(targets, targetOfSleeper(s)) {
			targets = append(targets, targetOfSleeper(s))
		}
	}
	return targets
}

// counted is true of a kind whose objects are all known.
func (n *night) counted(target kubegreen.Target) bool {
	if l, asked := n.listings[target]; asked {
		return l.Listed
	}
	_, watched := builtIns[kindOf(target)]
	return watched && !n.awaiting
}

func (n *night) countedAll(w *schedule) bool {
	for target := range w.patches {
		if !n.counted(target) {
			return false
		}
	}
	return true
}

func (n *night) inquiries(idleKinds bool) (all []model.Inquiry) {
	if q := n.patchInquiry; q.Of != "" {
		if q.Every = askAtRest; idleKinds {
			q.Every = askUnsettled
		}
		for _, l := range n.listings {
			if l.Unfit != "" || l.Unknown != "" {
				q.Every = askUnsettled
			}
		}
		for _, b := range n.beds {
			switch listed := n.listings[b.target].Listed; {
			case listed && (b.lagging || (!b.Listed && b.Saved == nil && !b.bereft)):
				q.Every = askAfterWrite
			case listed && b.wish != nil:
				q.Every = min(q.Every, askUnsettled)
			}
		}
		all = append(all, q)
	}
	if q := n.secretInquiry; q.Of != "" {
		if slices.ContainsFunc(n.schedules, func(w *schedule) bool {
			return w.rival == "" && (n.mayBeStranded(w) || w.legacy.Unreadable+w.legacy.Unknown != "")
		}) {
			q.Every = askUnsettled
		}
		all = append(all, q)
	}
	return all
}

// noteListings tells of the kinds that could not be listed, or may not be patched.
func (n *night) noteListings() {
	if n.patchInquiry.Of == "" {
		return
	}
	lacking := map[*remarks][]grant{}
	for _, p := range slices.CompactFunc(slices.Clone(n.patchInquiry.Sleep.Patches), func(a, b kubegreen.Patch) bool { return a.Target == b.Target }) {
		l := n.listings[p.Target]
		for _, r := range n.remarksOnKind(p.Target) {
			if l.Unfit != "" {
				remedy := "Apply what status.role has"
				if r == &n.strays { // they are in no status
					remedy = "Let the account " + v1alpha1.RunbookAccount + " get, list and patch that kind"
				}
				r.stall("", model.ReasonMissingPermission, fmt.Sprintf("For each %s, %s. %s.", p.Target.Kind, l.Unfit, remedy))
				lacking[r] = append(lacking[r], grant{p.Target.Group, l.Resource})
			} else if l.Unknown != "" {
				r.stall("", model.ReasonCannotAct, fmt.Sprintf("No %s can sleep or wake: %s", p.Target.Kind, l.Unknown))
			}
		}
	}
	for _, w := range n.schedules {
		if grants := lacking[&w.remarks]; len(grants) > 0 {
			w.roles = append(w.roles, patchRole(n.Namespace, grants))
		}
	}
}

// remarksOnKind are those of the schedules that patch a kind. If none does, something of it may still be asleep, which concerns them all.
func (n *night) remarksOnKind(target kubegreen.Target) (concerned []*remarks) {
	all := []*remarks{&n.strays}
	for _, w := range n.schedules {
		if all = append(all, &w.remarks); w.patches[target] != builtIn {
			concerned = append(concerned, &w.remarks)
		}
	}
	if len(concerned) == 0 {
		return all
	}
	return concerned
}
