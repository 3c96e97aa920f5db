package doctor

import (
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/report"
)

// mostLines is the most details, or steps, that a check gives.
const mostLines = 8

// A finding is a check's result, less its name.
type finding report.Check

func ok(format string, args ...any) finding {
	return finding{Result: report.GradeOK, Found: fmt.Sprintf(format, args...)}
}

func warning(format string, args ...any) finding {
	return finding{Result: report.GradeWarning, Found: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) finding {
	return finding{Result: report.GradeFailed, Found: fmt.Sprintf(format, args...)}
}

func notChecked(format string, args ...any) finding {
	return finding{Result: report.GradeNotChecked, Found: fmt.Sprintf(format, args...)}
}

var refusal = regexp.MustCompile(`cannot (\w+) resource "([^"]+)"(?:.* in the namespace "([^"]+)")?`)

// unseen is for a check whose facts could not be read. RBAC's refusal is cut down to what the user lacks.
func unseen(err error) finding {
	switch lacks := refusal.FindStringSubmatch(err.Error()); {
	case lacks == nil || !apierrors.IsForbidden(err):
		return notChecked("%v", err)
	case lacks[3] != "":
		return notChecked("you may not %s %s in %s", lacks[1], lacks[2], lacks[3])
	default:
		return notChecked("you may not %s %s", lacks[1], lacks[2])
	}
}

func (f finding) with(details ...string) finding {
	f.Details = added(f.Details, details...)
	return f
}

func (f finding) mend(steps ...string) finding {
	f.Mend = added(f.Mend, steps...)
	return f
}

// added has each line once, and no empty one.
func added(lines []string, more ...string) []string {
	for _, line := range more {
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func few(lines []string) []string {
	if len(lines) <= mostLines {
		return lines
	}
	return model.Few(lines, mostLines-1)
}
