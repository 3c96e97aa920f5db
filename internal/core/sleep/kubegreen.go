package sleep

import (
	"fmt"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/json"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/policy"
	"suture.dev/suture/internal/core/saved"
)

// kubeGreenEarly is how long before a firing kube-green may act on it.
const kubeGreenEarly = time.Minute

// IsKubeGreen knows its Deployment by the names and labels that its manifests and its chart give that.
func IsKubeGreen(deployment string, labels map[string]string) bool {
	const name = "kube-green"
	return deployment == name+"-controller-manager" || labels["app.kubernetes.io/name"] == name || labels["app"] == name
}

func (w *schedule) kubeGreenActed() time.Time { return model.Later(w.OthersActed, w.legacy.At) }

// findRival goes by kube-green's traces where its Deployment may be out of sight, or has not been recognised.
func (n *night) findRival(w *schedule) {
	acted := w.kubeGreenActed()
	if running := n.snapshot.Sleep.KubeGreen; running != (model.Subject{}) {
		w.memory.Since = model.Second(model.Later(w.memory.Since.Time, acted)) // so that those traces end with it
		w.rival = fmt.Sprintf("kube-green runs, so Suture holds back. To hand over: kubectl scale %s --replicas=0", running.Args())
		return
	}
	if acted.IsZero() || (len(n.snapshot.Namespaces) == 0 && !acted.After(w.memory.Since.Time)) {
		return
	}
	if missed := w.Timetable.Next(acted.Add(kubeGreenEarly)).At.Add(policy.KubeGreenLate); n.now.Before(missed) {
		w.rival = fmt.Sprintf("kube-green acted on it at %s, so Suture holds back. It takes over at %s, unless kube-green has acted again.",
			acted.UTC().Format(time.RFC3339), missed.Format(time.RFC3339))
	}
}

// takingOver is true while kube-green's Secret may have values that are not yet on their objects.
func (w *schedule) takingOver() bool {
	return w.Timetable != nil && w.rival == "" && w.legacy.Operation == kubegreen.Sleep && w.legacy.Unreadable == "" && !w.legacy.At.Equal(w.stored.TakenOver.Time)
}

// mayBeStranded is true if kube-green's last word was to sleep, its Secret is out of reach, and something may be at rest with no saved value.
func (n *night) mayBeStranded(w *schedule) bool {
	if !w.legacy.Forbidden || w.Status.Operation != kubegreen.Sleep || !w.OthersActed.After(w.stored.TakenOver.Add(kubeGreenEarly)) {
		return false
	}
	return !n.countedAll(w) || slices.ContainsFunc(w.selected, func(b *bed) bool {
		return !marked(b.Sleeper) && len(b.Effects[w.patches[b.target]].Changes) == 0
	})
}

func (n *night) takeOver(w *schedule) {
	secret := "secret/" + SecretName(w.Name)
	switch {
	case w.Timetable == nil || w.rival != "":
		return
	case n.mayBeStranded(w):
		w.stall(secret, model.ReasonMissingPermission, "kube-green left this namespace asleep, and Suture may not read what to wake it to. Apply the Role in status.role, or set the chart's sleep.takeOver.")
		w.roles = append(w.roles, secretRole(n.Namespace, SecretName(w.Name)))
	case w.legacy.Unknown != "":
		w.add(passing, secret, model.ReasonNotLookedYet, "Suture could not look whether kube-green has left one: "+w.legacy.Unknown)
	case w.legacy.Unreadable != "":
		w.stall(secret, model.ReasonSecretUnreadable, "It is left alone, as "+w.legacy.Unreadable+". Restore what it has yourself, and then delete it.")
	}
	done := !n.awaiting
	for _, b := range n.beds {
		if original, named := w.legacy.Originals[b.Subject]; named && b.wish == nil && b.Document != nil {
			n.adopt(w, b, original)
		}
		done = done && !b.lagging && (b.wish == nil || b.wish.Way != model.ToAdopt)
	}
	for subject := range w.legacy.Originals {
		for target, patch := range w.patches {
			done = done && (patch == builtIn || kindOf(target) != subject.Kind || n.counted(target))
		}
	}
	if done && w.takingOver() {
		w.memory.TakenOver = model.Second(w.legacy.At)
	}
}

// adopt trusts the Secret only with the fields that the schedule's own patch would have changed to what they are now.
func (n *night) adopt(w *schedule, b *bed, original string) {
	patch := w.patches[b.target]
	if !slices.Contains(b.schedules, w) {
		w.warn(b.Short(), model.ReasonSecretOverreach, "kube-green's Secret has a value for it, and the SleepInfo does not select it. It is left as it is.")
		return
	}
	if patch != builtIn && !b.Listed {
		return
	}
	if patch == builtIn && len(original) > 1<<10 { // this is looked at for as long as the object stays at rest
		w.warn(b.Short(), model.ReasonSecretOverreach, "kube-green's Secret has far more for it than the SleepInfo could have changed. It is left as it is.")
		return
	}
	var awake model.Document
	raw, err := jsonpatch.MergePatch([]byte(field.Text(b.Document)), []byte(original))
	if err != nil || json.Unmarshal(raw, &awake) != nil || awake == nil {
		w.warn(b.Short(), model.ReasonSecretUnreadable, "What kube-green's Secret has for it is no merge patch. It is left as it is.")
		return
	}
	changes := slices.DeleteFunc(effectOf(b.Kind, awake, patch).Changes, func(c v1alpha1.Change) bool {
		now := field.Get(b.Document, c.Path)
		return now != c.To && (c.To != field.Empty || now == "")
	})
	if patch == builtIn && !builtInCouldSave(b.Kind, changes) {
		changes = nil
	}
	for _, asked := range saved.Diff(b.Document, awake) {
		if !slices.ContainsFunc(changes, func(c v1alpha1.Change) bool { return field.Within(asked.Path, c.Path) }) {
			w.warn(b.Short(), model.ReasonSecretOverreach, "kube-green's Secret has a field or a value for it that the SleepInfo could not have changed. That is ignored.")
			break
		}
	}
	if len(changes) > 0 && w.takingOver() && n.readable() {
		save := &model.Saved{SleepInfo: w.Name, Kind: b.Kind, At: w.legacy.At, Patched: patch != builtIn, Changes: changes}
		if wish := n.wish(b, model.ToAdopt, w.legacy.At.String(), save.Patched, model.Edit{Save: save}); !n.onRecord(w, b, save) {
			wish.Wait = notYet
		}
	}
}
