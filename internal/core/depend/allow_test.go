package depend

import (
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
)

func TestAllow(t *testing.T) {
	for _, c := range []struct{ pattern, permitted, refused string }{
		{" PG.example.test. ", "pg.example.test:1", "a.pg.example.test:1 pg.example.test.other.test:1"},
		{"pg.example.test:5432", "pg.example.test:5432", "pg.example.test:5433"},
		{"*.example.test", "a.example.test:1 a.b.example.test:2", "example.test:1 badexample.test:1"},
		{"*.example.test:443", "a.example.test:443", "a.example.test:80"},
		{"192.0.2.1", "192.0.2.1:1 [::ffff:192.0.2.1]:1", "192.0.2.10:1"},
		{"192.0.2.0/24:80", "192.0.2.9:80", "192.0.2.9:81 198.51.100.1:80 192.0.2.1.example.test:80"},
		{"2001:DB8::1:80", "[2001:db8::1:80]:1", "[2001:db8::1]:80"},
		{"[2001:db8::1]:80", "[2001:db8::1]:80", "[2001:db8::1]:81"},
		{"2001:db8::/32", "[2001:db8::5]:1", "192.0.2.1:1 :1"},
	} {
		list, err := Allow([]string{c.pattern})
		if err != nil {
			t.Error(err)
		}
		for addresses, want := range map[string]bool{c.permitted: true, c.refused: false} {
			for name := range strings.FieldsSeq(addresses) {
				subject := model.Subject{Kind: model.KindAddress, Name: name}
				if list.Permits(subject) != want || (Allowlist{}).Permits(subject) {
					t.Errorf("%q permits %s: want %v", c.pattern, name, want)
				}
			}
		}
	}
}

func TestAMalformedPatternSpoilsNoOther(t *testing.T) {
	for _, pattern := range []string{"", "*", "*.", "a.*.test", "pg:0", "pg:", "192.0.2.0/33", "192.0.2", "postgres://app:hunter2@pg"} {
		list, err := Allow([]string{pattern, "pg.example.test"})
		if err == nil || strings.Contains(err.Error(), "hunter2") || !list.Permits(address("pg.example.test", 1)) || list.Permits(address("pg", 1)) {
			t.Errorf("%q gave %+v, %v", pattern, list, err)
		}
	}
}
