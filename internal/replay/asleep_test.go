package replay

import (
	"slices"
	"testing"
)

// sleeping is the shop with no fault of web's, and its database at zero with some annotations.
func sleeping(annotations string) objects {
	return shop().without("Pod/db", "WorkloadHealth", "Pod/web", "Deployment/web", "ReplicaSet/web", "Service/web", "EndpointSlice/web").
		set("Deployment/db", "0", "spec", "replicas").set("Deployment/db", "{}", "status").set("Deployment/db", annotations, "metadata", "annotations")
}

func TestADumpAndItsSnapshotTellSleepFromAnOutage(t *testing.T) {
	t.Parallel()
	says(t, diagnosed(t, Files{}, sleeping("{}").String()).Text(), "1 workload is in trouble", "deployment/db is scaled to zero")
	text := sleeping(`{suture.dev/asleep: '{"v":1}'}`).String()
	for _, text := range []string{text, saved(t, opened(t, Files{}, text).Case)} {
		d := diagnosed(t, Files{}, text)
		if got := verdicts(d); !slices.Equal(got, []string{"cart-1 Dependency DependencyAsleep"}) || d.Findings[0].NeedsPerson {
			t.Errorf("the findings are %q", got)
		}
		says(t, d.Text(), "No trouble found among 1 workload. 1 workload waits for what is asleep.", "The dependency service/db is asleep.", "suture sleep wake -n shop", "Waiting")
	}
}

func TestADumpTellsOfAWakeByItsFieldManager(t *testing.T) {
	t.Parallel()
	woken := func(manager string) string {
		return shop().without("WorkloadHealth").set("Deployment/db", `[{manager: `+manager+`, operation: Update, time: "2026-12-26T16:29:00Z"}]`, "metadata", "managedFields").String()
	}
	says(t, diagnosed(t, Files{}, woken("suture-sleep")).Text(), "Waking from sleep: shop/deployment/db", "The dependency service/db is waking.")
	if got := verdicts(diagnosed(t, Files{}, woken("suture"))); !slices.Equal(got, shopVerdicts) {
		t.Errorf("after a run's write, the findings are %q", got)
	}
}
