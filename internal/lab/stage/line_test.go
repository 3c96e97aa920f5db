package stage

import (
	"testing"
	"time"
)

func TestALineReadsTheSameAsTextAndAsJSON(t *testing.T) {
	for _, line := range []Line{
		`time=2026-01-02T03:04:05.006Z msg="window granted" error="ring=\"none\"" ring=127.0.0.1:7 term=3`,
		`{"time":"2026-01-02T03:04:05.006Z","msg":"window granted","error":"ring=\"none\"","ring":"127.0.0.1:7","term":3}`,
	} {
		for key, want := range map[string]string{"msg": "window granted", "ring": "127.0.0.1:7", "term": "3", "absent": ""} {
			if got := line.Field(key); got != want {
				t.Errorf("%s is %q, not %q, in %s", key, got, want, line)
			}
		}
		if got := line.Time("time"); !got.Equal(time.Date(2026, 1, 2, 3, 4, 5, 6e6, time.UTC)) {
			t.Errorf("the time is %v in %s", got, line)
		}
	}
}
