package cli

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/api/kubegreen"
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/replay"
	"suture.dev/suture/internal/sense/dump"
)

const (
	nightsFile = `apiVersion: kube-green.com/v1alpha1
kind: SleepInfo
metadata:
  name: nights
spec:
  weekdays: 1-5
  sleepAt: 20:00
  wakeUpAt: "07:30"
  timeZone: Asia/Tokyo
`
	otherKind = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"
	// tokyoNight is a Tuesday at 21:00 there.
	tokyoNight = "2030-01-08T12:00:00Z"
)

// previewOf gives a file to the command on its standard input, where there is no kubeconfig.
func previewOf(t *testing.T, text string, args ...string) (preview report.SleepPreview, err error) {
	t.Helper()
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	var out strings.Builder
	root := newRoot()
	root.SetArgs(append([]string{"sleep", "preview", "-f", "-", "--at", tokyoNight, "-o", "json"}, args...))
	root.SetIn(strings.NewReader(text))
	root.SetOut(&out)
	if err = root.ExecuteContext(t.Context()); err == nil {
		err = json.Unmarshal([]byte(out.String()), &preview)
	}
	return preview, err
}

func edited(old, replacement string) string { return strings.Replace(nightsFile, old, replacement, 1) }

func TestAPreviewReadsAFileHoweverItWasSaved(t *testing.T) {
	asJSON, _ := yaml.YAMLToJSON([]byte(nightsFile))
	windows := strings.ReplaceAll(nightsFile, "\n", "\r\n")
	powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, text := range map[string]string{
		"plain": nightsFile, "JSON": string(asJSON), "with a BOM": "\ufeff" + windows, "UTF-16": powerShell,
		"among others":   "# Source: a chart\n---\n---\n" + otherKind + "--- # the schedule\n" + nightsFile + "---\n# the end\n",
		"in a List":      fmt.Sprintf(`{"apiVersion": "v1", "kind": "List", "items": [%s]}`, asJSON),
		"applied twice":  edited("20:00", "23:00") + "---\n" + nightsFile,
		"with no values": nightsFile + "  excludeRef:\n  patches: []\n",
		"from kubectl get": edited("  name:", "  creationTimestamp: \"2029-01-01T00:00:00Z\"\n  generation: 2\n  resourceVersion: \"7\"\n  uid: a1\n  name:") +
			"status: {operation: WAKE_UP, fromALaterRelease: 1}\n",
	} {
		preview, err := previewOf(t, text)
		if err != nil || preview.State != report.Asleep || len(preview.SleepInfos) != 1 || preview.SleepInfos[0].Next[0].At.Format(time.RFC3339) != "2030-01-08T22:30:00Z" {
			t.Errorf("%s: %+v, %v", name, preview, err)
		}
	}
}

func TestAPreviewIsAsleepIfAnyOfItsSleepInfosIs(t *testing.T) {
	both := strings.Replace(edited("1-5", "0"), "nights", "sundays", 1)
	both = strings.Replace(both, "20:00", "05:00", 1) + "---\n" + nightsFile
	if all, err := previewOf(t, both); err != nil || all.State != report.Asleep || all.SleepInfos[0].State != report.Awake || all.SleepInfos[1].State != report.Asleep {
		t.Errorf("of both: %+v, %v", all, err)
	}
	if one, err := previewOf(t, both, "sundays", "-n", "shop"); err != nil || one.State != report.Awake || one.SleepInfos[0].Namespace != "shop" {
		t.Errorf("of one: %+v, %v", one, err)
	}
}

func TestAPreviewRefusesWithTheFieldAndTheReason(t *testing.T) {
	for text, want := range map[string]string{
		edited("wakeUpAt", "wakeupAt"):                                      "standard input, document 1: this SleepInfo is not valid: spec.wakeupAt is an unknown field",
		otherKind + "---\n" + edited("20:00", "20:60"):                      "document 2: this SleepInfo is not valid: spec.sleepAt: must have hours",
		edited("20:00", "20"):                                               "spec.sleepAt must be a string and not this integer",
		edited("  sleepAt: 20:00\n", ""):                                    "spec.sleepAt is required",
		edited("1-5", "[1, 2]"):                                             "spec.weekdays",
		edited("1-5", "*"):                                                  "quotes around a value that begins with *",
		edited("Asia/Tokyo", "Tokyo"):                                       "spec.timeZone: must be an IANA time zone",
		edited("name: nights", "name: Nights"):                              "metadata.name",
		edited("name: nights", "title: nights"):                             `unknown field "metadata.title"`,
		edited("SleepInfo", "Sleepinfo"):                                    "kind: must be SleepInfo",
		edited("v1alpha1", "v1"):                                            "apiVersion: must be kube-green.com/v1alpha1",
		nightsFile + "  suspendCronJobs: \"true\"\n":                        "spec.suspendCronJobs must be of type boolean",
		nightsFile + "  includeRef: [{matchLabels: {spare: yes}}]":          "spec.includeRef[0].matchLabels.spare must be a string and not this boolean",
		nightsFile + "  includeRef: [{kind: CronJob, name: a}]":             "spec.includeRef[0].apiVersion",
		nightsFile + "  patches: [{target: {kind: Pod}, patch: '{}'}]":      "spec.patches[0].patch",
		nightsFile + "  sleepAt: 21:00\n":                                   "a key is set twice",
		otherKind:                                                           "standard input: there is no SleepInfo",
		"":                                                                  "it is empty",
		nightsFile + strings.Repeat("---\n", dump.MaxManifestBytes/4):       "larger than the limit of 8 MiB",
		nightsFile + "  x: " + strings.Repeat("x", 2<<20):                   "larger than the limit of 1.5 MiB",
		strings.Repeat(nightsFile+"---\n", replay.MaxSleepInfos+1):          "more than the limit of 1000",
		nightsFile + "  includeRef: [" + strings.Repeat("1,", 50_000) + "]": "spec.includeRef has more than the limit of 1000 items",
	} {
		if _, err := previewOf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
	}
	labels := map[string]int{}
	for i := range 64 {
		labels[fmt.Sprint("key", i)] = i
	}
	ref, _ := json.Marshal(map[string]any{"matchLabels": labels})
	if _, err := previewOf(t, nightsFile+"  includeRef: ["+strings.Repeat(string(ref)+",", 300)+"]"); err == nil || !strings.Contains(err.Error(), "in quotes") {
		t.Errorf("with 19,200 mistakes: %.300v", err)
	}
	if _, err := previewOf(t, nightsFile, "sleep_test.go"); err == nil || !strings.Contains(err.Error(), "put -f before it") {
		t.Errorf("with a file for a name: %v", err)
	}
	for _, at := range []string{"", "2030-01-08 12:00", "9999-12-31T23:59:59Z"} {
		if _, err := previewOf(t, nightsFile, "--at", at); err == nil || !strings.Contains(err.Error(), "RFC 3339") {
			t.Errorf("--at %q: %v", at, err)
		}
	}
}

func TestAPreviewGoesOnWithoutADeadCluster(t *testing.T) {
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	damaged := filepath.Join(t.TempDir(), "kubeconfig")
	if err := os.WriteFile(damaged, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect := func(why string, args ...string) {
		t.Helper()
		preview, err := previewOf(t, nightsFile, args...)
		if err != nil || preview.State != report.Asleep || preview.SleepInfos[0].Selected != nil || !strings.Contains(strings.Join(preview.Unseen, ""), why) {
			t.Errorf("%v: %+v, %v; want %q", args, preview, err, why)
		}
	}
	expect("no cluster is configured")
	expect("read the kubeconfig", "--kubeconfig", damaged)
	expect("did not answer in time", "--server", "http://"+silent.Addr().String())
	_ = silent.Close()
	expect("cannot reach the cluster", "--server", "http://"+silent.Addr().String())
}

func TestAnOverrideOrAPauseIsNeverCutShort(t *testing.T) {
	const awake, paused, inOneHour, inTwo, inThree = v1alpha1.AwakeUntilAnnotation, v1alpha1.SleepPausedAnnotation, "2030-01-08T13:00:00Z", "2030-01-08T14:00:00Z", "2030-01-08T15:00:00Z"
	now, _ := time.Parse(time.RFC3339, tokyoNight)
	wake := func(i *kubegreen.SleepInfo, now time.Time) string { return keepAwake(i, now.Add(2*time.Hour)) }
	pause := func(length time.Duration) exception {
		return func(i *kubegreen.SleepInfo, now time.Time) string { return holdSleep(i, now, length) }
	}
	for _, c := range []struct {
		edit               exception
		key, was, is, says string
	}{
		{wake, awake, inOneHour, inTwo, "kept awake until " + inTwo}, {wake, awake, inThree, inThree, "already"}, {wake, awake, "soon", inTwo, "kept awake"},
		{pause(2 * time.Hour), paused, inOneHour, inTwo, "paused until " + inTwo}, {pause(2 * time.Hour), paused, inThree, inThree, "already"},
		{pause(2 * time.Hour), paused, "true", "true", "already"}, {pause(2 * time.Hour), paused, "false", inTwo, "paused until"},
		{pause(2 * time.Hour), paused, "soon", inTwo, "paused until"}, {pause(0), paused, inThree, "true", "until you resume"},
		{followSchedule, awake, inThree, "", "by which it is asleep"}, {followSchedule, paused, "true", "", "follows its schedule"},
		{followSchedule, paused, "soon", "", "follows its schedule"}, {followSchedule, awake, "2030-01-01T00:00:00Z", "", "had no override"},
	} {
		info := &kubegreen.SleepInfo{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{c.key: c.was}},
			Spec:       kubegreen.SleepInfoSpec{Weekdays: intstr.FromString("*"), SleepAt: "11:00", WakeUpAt: "18:00"},
		}
		if said := c.edit(info, now); info.Annotations[c.key] != c.is || !strings.Contains(said, c.says) {
			t.Errorf("%s was %q, and is %q: it %s", c.key, c.was, info.Annotations[c.key], said)
		}
	}
}

func TestALengthOutOfBoundsIsRefusedBeforeAnyCall(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	for _, line := range []string{"wake", "wake --for 0s", "wake --for -1h", "wake --for 2161h", "pause --for 0s", "pause --for 2d"} {
		var stderr strings.Builder
		if Main(t.Context(), strings.Fields("sleep "+line), &stderr, &stderr) != 1 || !strings.Contains(stderr.String(), "for") || strings.Contains(stderr.String(), "KUBECONFIG") {
			t.Errorf("%s: %s", line, stderr.String())
		}
	}
}

func TestAnOverrideSaysThatKubeGreenWillNotHeedIt(t *testing.T) {
	acted := metav1.NewTime(time.Unix(1e9, 0))
	ready := func(reason string) []metav1.Condition {
		return []metav1.Condition{{Type: v1alpha1.ConditionReady, Reason: reason}}
	}
	for status, warned := range map[*kubegreen.SleepInfoStatus]bool{
		{}: false, {LastScheduleTime: acted}: true, {Conditions: ready("KubeGreenActs")}: true, {LastScheduleTime: acted, Conditions: ready("Asleep")}: false,
	} {
		if said := caveat(&kubegreen.SleepInfo{Status: *status}); (said != "") != warned {
			t.Errorf("of %+v it says %q", status, said)
		}
	}
}

func TestOnlyOneOfSeveralFilesNeedsASleepInfo(t *testing.T) {
	other := filepath.Join(t.TempDir(), "settings.yaml")
	if err := os.WriteFile(other, []byte(otherKind), 0o600); err != nil {
		t.Fatal(err)
	}
	if preview, err := previewOf(t, nightsFile, "-f", other); err != nil || preview.State != "asleep" {
		t.Errorf("got %+v, %v", preview, err)
	}
}
