package model_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
)

func TestRecordNamesAreValidAndApart(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range []string{"web", strings.Repeat("a", 253), strings.Repeat("a", 252) + "b", strings.Repeat("a.", 126) + "a"} {
		record := model.Subject{Kind: model.KindDeployment, Name: name}.RecordName()
		if problems := validation.IsDNS1123Subdomain(record); len(problems) > 0 || seen[record] || !strings.HasPrefix(record, "deployment-") {
			t.Errorf("%s: %v", record, problems)
		}
		seen[record] = true
	}
}

func TestLineKeepsTextAsText(t *testing.T) {
	if got := model.Line(" one\r\n\ttwo\x1b[2J\u009b\u202eé "); got != "one two [2J é" {
		t.Errorf("got %q", got)
	}
	if got := model.Line(strings.Repeat("é", v1alpha1.MaxText)); len(got) > v1alpha1.MaxText || !utf8.ValidString(got) {
		t.Errorf("a long line gives %d bytes: %q", len(got), got)
	}
}

func TestSpan(t *testing.T) {
	for d, want := range map[time.Duration]string{10 * time.Second: "10s", 5 * time.Minute: "5m", 70 * time.Second: "1m10s", time.Hour: "1h", 70 * time.Minute: "1h10m"} {
		if got := model.Span(d); got != want {
			t.Errorf("%v gives %s, not %s", d, got, want)
		}
	}
}

func TestRacksWhoseLabelsDifferHaveRecordsOfTheirOwn(t *testing.T) {
	names := map[string]bool{}
	for _, label := range []string{"r-1", "R-1", "r_1", "r.1", "r..1", "r.-1"} {
		name := model.Subject{Kind: model.KindRack, Name: label}.RecordName()
		if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 || names[name] {
			t.Errorf("rack %s has the record %s: %v", label, name, problems)
		}
		names[name] = true
	}
}
