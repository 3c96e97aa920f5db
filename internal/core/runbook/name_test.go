package runbook_test

import (
	"testing"
	"time"
)

// A release that named it otherwise would make a second run of a firing that has had one.
func TestAFiringsRunKeepsTheNameThatReleasesGaveIt(t *testing.T) {
	b := newRig(t)
	book := b.apply("shop", "fix", doubling+"trigger: {alert: {matchLabels: {alertname: Full}}}")
	b.alert(book)
	book.UID, book.Status.Firings[0].ID = "0f8e7d6c-5b4a", "0a1b2c3d4e"
	b.pass(5 * time.Second)
	// printf '["0a1b2c3d4e" "0f8e7d6c-1"]' | sha256sum | cut -c-10
	if len(book.Runs) != 1 || book.Runs[0].Name != "fix-4a2015674a" {
		t.Errorf("the runs are %+v", book.Runs)
	}
}
