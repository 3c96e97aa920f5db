package cases_test

import (
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/audit"
	"suture.dev/suture/test/story"
)

// doctor gives each check by its name, and holds the exit code to the report.
func doctor(s *story.Story, args ...string) map[string]report.Check {
	s.T.Helper()
	checkup := s.Doctor(args...)
	s.T.Log("\n" + checkup.Text())
	checks := map[string]report.Check{}
	for _, check := range checkup.Checks {
		checks[check.Name] = check
	}
	return checks
}

// graded waits until some checks have a grade, as the API server takes a moment to heed a change of its own rules.
func graded(s *story.Story, grade report.Grade, names []string, args ...string) (checks map[string]report.Check) {
	s.T.Helper()
	s.Until(strings.Join(names, ", ")+" to be "+string(grade), func() bool {
		checks = doctor(s, args...)
		return !slices.ContainsFunc(names, func(name string) bool { return checks[name].Result != grade })
	})
	return checks
}

func told(s *story.Story, check report.Check, words ...string) {
	s.T.Helper()
	s.Says(strings.Join(slices.Concat([]string{check.Found}, check.Details, check.Mend), "\n"), words...)
}

var soundInstall = []string{"kubernetes", "install", "version", "crds", "permissions", "confinement", "leader", "ring", "webhooks", "webhook-call"}

func TestDoctorFindsASoundInstallAndChangesNothing(t *testing.T) {
	s := begin(t)

	checks := graded(s, report.GradeOK, append([]string{"etcd-latency"}, soundInstall...))

	told(s, checks["install"], "outside the cluster", "all namespaces")
	log, err := s.Audit()
	s.Must(err)
	trials := log.Where(func(e audit.Entry) bool { return strings.HasPrefix(e.Name, "suture-doctor-") })
	if len(trials) == 0 || slices.ContainsFunc(trials, func(e audit.Entry) bool { return !e.DryRun || e.Code < 400 }) {
		t.Errorf("the trial evictions are:\n%s", trials)
	}
}

func TestDoctorSaysWhatItsUserMayNotSee(t *testing.T) {
	s := begin(t)

	checks := doctor(s, "--as", "nobody")

	for name, check := range checks {
		if name != "control-plane" && check.Result != report.GradeOK && check.Result != report.GradeNotChecked { // which may stall on a busy machine
			t.Errorf("%s is %s", name, check.Result)
		}
	}
	told(s, checks["permissions"], "you may not create subjectaccessreviews")
	told(s, checks["leader"], "you may not get leases in suture-system")

	s.Kubectl("create", "role", "-n", "suture-system", "lease-reader", "--verb=get", "--resource=leases.coordination.k8s.io")
	s.Kubectl("create", "rolebinding", "-n", "suture-system", "lease-reader", "--role=lease-reader", "--user=lease-reader")
	told(s, graded(s, report.GradeOK, []string{"leader"}, "--as", "lease-reader")["webhook-call"], "you may not impersonate")
}
