package report

import (
	"fmt"
	"strings"

	"suture.dev/suture/internal/core/model"
)

// Grade is what came of a check.
type Grade string

// The grades.
const (
	GradeOK Grade = "ok"
	// GradeWarning means that Suture works, and goes without something.
	GradeWarning Grade = "warning"
	// GradeFailed means that Suture cannot do what it is set up to do, or is not confined as it should be.
	GradeFailed     Grade = "failed"
	GradeNotChecked Grade = "notChecked"
)

// Checkup is what suture doctor finds of an install.
type Checkup struct {
	Header
	Summary Grades  `json:"summary"`
	Checks  []Check `json:"checks"`
}

// Grades counts checks.
type Grades struct {
	Failed     int `json:"failed"`
	Warnings   int `json:"warnings"`
	NotChecked int `json:"notChecked"`
	OK         int `json:"ok"`
}

// Check is one of them. Its name is a promise, and its words are not.
type Check struct {
	Name    string   `json:"name"`
	Result  Grade    `json:"result"`
	Found   string   `json:"found"`
	Details []string `json:"details,omitempty"`
	// Mend has steps, each of which ends in its command if it has one.
	Mend []string `json:"mend,omitempty"`
}

// NewCheckup keeps the checks in their order, in which a cause comes before its effects.
func NewCheckup(h Header, checks []Check) Checkup {
	count := map[Grade]int{}
	for _, check := range checks {
		count[check.Result]++
	}
	return Checkup{Header: h, Checks: checks, Summary: Grades{
		Failed: count[GradeFailed], Warnings: count[GradeWarning], NotChecked: count[GradeNotChecked], OK: count[GradeOK],
	}}
}

// Failures names the checks that have failed.
func (c Checkup) Failures() (names []string) {
	for _, check := range c.Checks {
		if check.Result == GradeFailed {
			names = append(names, check.Name)
		}
	}
	return names
}

// Text renders it for a terminal.
func (c Checkup) Text() string {
	p := newPage(c.Header)
	p.row(c.summary())
	p.row()
	labels := map[Grade]string{GradeOK: "ok", GradeWarning: "WARNING", GradeFailed: "FAILED", GradeNotChecked: "not checked"}
	for _, check := range c.Checks {
		p.row("", labels[check.Result], check.Name, check.Found)
		for _, detail := range check.Details {
			p.row("", "", "", "- "+detail)
		}
		for _, step := range check.Mend {
			p.row("", "", "", "Mend: "+step)
		}
	}
	return p.finish(c.Header)
}

func (c Checkup) summary() string {
	parts := []string{"No check failed"}
	if failures := c.Failures(); len(failures) > 0 {
		parts[0] = fmt.Sprintf("%s failed (%s)", model.Counted(len(failures), "check", "checks"), strings.Join(failures, ", "))
	}
	if n := c.Summary.Warnings; n > 0 {
		parts = append(parts, model.Counted(n, "warning", "warnings"))
	}
	if n := c.Summary.NotChecked; n > 0 {
		parts = append(parts, fmt.Sprintf("%d not checked", n))
	}
	return fmt.Sprintf("%s, %d ok.", strings.Join(parts, ", "), c.Summary.OK)
}
