//go:build e2e

// Package doctor_test breaks an install in one way after another, and mends it as suture doctor says.
package doctor_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"suture.dev/suture/internal/core/report"
	"suture.dev/suture/internal/lab/cluster"
	"suture.dev/suture/internal/lab/stage"
	"suture.dev/suture/test/story"
)

var suite = &story.Suite{Patience: time.Minute, Revoked: "other"}

var beforeInstall struct {
	stdout string
	err    error
}

func TestMain(m *testing.M) {
	suite.Main(m, cluster.Simulated, func(ctx context.Context, s *stage.Stage) error {
		beforeInstall.stdout, beforeInstall.err = s.Suture(ctx, "doctor")
		return ctx.Err()
	})
}

type visit struct{ *story.Story }

func begin(t *testing.T) visit { return visit{suite.Begin(t)} }

// finds waits until a check has a grade and says some words, since the API server takes a moment to heed a change of its rules.
func (v visit) finds(name string, grade report.Grade, words ...string) (check report.Check) {
	v.T.Helper()
	var last report.Checkup
	defer func() { v.T.Log(last.Text()) }()
	v.Until(name+" to be "+string(grade)+" and to say "+strings.Join(words, ", "), func() bool {
		last = v.Doctor()
		i := slices.IndexFunc(last.Checks, func(c report.Check) bool { return c.Name == name && c.Result == grade })
		if i < 0 {
			return false
		}
		check = last.Checks[i]
		text := strings.Join(slices.Concat([]string{check.Found}, check.Details, check.Mend), "\n")
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	return check
}

// obey runs the command at the end of a step. It waits for no replica, as no simulated node runs one.
func (v visit) obey(step string) {
	v.T.Helper()
	if _, command, has := strings.Cut(step, "run: "); has {
		step = command
	}
	var err error
	step = strings.NewReplacer("deploy/", "../../deploy/", "'", "", "suture install", "suture install --timeout=0").Replace(step)
	if args := strings.Fields(step); args[0] == "suture" {
		_, err = v.Suture(v.Context(), args[1:]...)
	} else {
		_, err = v.Run(v.Context(), v.Cluster.Kubectl(), "", args[1:]...)
	}
	v.Must(err)
}

// mends takes a check's first step, and sees it pass.
func (v visit) mends(check report.Check) {
	v.T.Helper()
	v.obey(check.Mend[0])
	v.finds(check.Name, report.GradeOK)
}

func (v visit) patch(object, operations string) {
	v.T.Helper()
	v.Kubectl("patch", object, "--type=json", "-p", "["+operations+"]")
}
