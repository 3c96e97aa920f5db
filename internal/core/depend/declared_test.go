package depend

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"suture.dev/suture/internal/core/model"
)

// names writes subjects without Format's help: "shop/db pg.example.test:5432".
func names(subjects []model.Subject) string {
	var all []string
	for _, s := range subjects {
		all = append(all, strings.TrimPrefix(s.Namespace+"/"+s.Name, "/"))
	}
	return strings.Join(all, " ")
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func TestParseTakesWhatPeopleType(t *testing.T) {
	for want, texts := range map[string][]string{
		"": {"", " ,\n", "[]"},
		"shop/db": {
			"db", "DB", "db:5432", "db, db.shop, db:1", "db.", "db.svc", "db.shop.svc", "db.shop.svc.cluster.local.", "db.svc.cluster.local",
			"db.shop.svc.corp.example.test:5432", "db-0.db.shop.svc.cluster.local", "db-0.db:5432", "db-12.db.shop:5432", "svc/db", "Service/db", "http://db", "tcp://db:5432",
			"http://db.shop/v1?a=b", "postgres://app:pw@db/x", "- db\n", "db # the store",
		},
		"shop/db other/cache": {
			"db,cache.other", " db , cache.other, ", "db cache.other", "db\r\ncache.other\r\n", "db;\tcache.other", "\ufeffdb,\u00a0cache.other\u200b",
			`"db, cache.other"`, `["db", "cache.other"]`, "[db, 'cache.other']", "“db”, “cache.other”", "- db\n- cache.other",
			"# stores\n  - db\r\n  - \"cache.other:6379\"\n", "postgres://a:b@db/x, redis://:c@cache.other:6379/0",
			"mongodb://a:b@db:27017,cache.other:27017/x",
		},
		"pg.example.test:5432": {
			"tcp://pg.example.test:5432", "PG.example.test.:05432", "postgres://pg.example.test", "jdbc:postgresql://pg.example.test/x",
			"postgres://app:pw@pg.example.test:5432/x", "postgres://app:a,b c/d#e?f@g@pg.example.test/x", "postgres://pg.example.test/x?password=a@b",
		},
		"example.com:443":    {"https://example.com", "example.com:443"},
		"db.corp:5432":       {"tcp://db.corp.:5432"},
		"localhost:80":       {"localhost:80"},
		"192.0.2.1:80":       {"192.0.2.1:80", "http://192.0.2.1", "[::ffff:192.0.2.1]:80"},
		"[2001:db8::1]:5432": {"[2001:DB8:0::1]:5432", "postgres://a:b@[2001:db8::1]/x", "[[2001:db8::1]:5432]", "postgres://[2001:db8::1]"},
	} {
		for _, text := range texts {
			if got := Parse("shop", text); names(got.Needs) != want || len(got.Dropped)+len(got.Problems) > 0 {
				t.Errorf("Parse(%q) = %+v, want %s", text, got, want)
			}
		}
	}
}

func TestADashRemovesAnEdge(t *testing.T) {
	for _, text := range []string{"db, -flags", "-flags\ndb", "- db\n- -flags", "[db, -Flags.shop]", "db, -http://flags"} {
		if got := Parse("shop", text); names(got.Needs) != "shop/db" || names(got.Dropped) != "shop/flags" || got.Problems != nil {
			t.Errorf("Parse(%q) = %+v", text, got)
		}
	}
}

func TestAMalformedEntryIsOneProblemAndStopsNoOther(t *testing.T) {
	for entry, want := range map[string]string{
		"my_db":                     `"my_db" is neither`,
		"shop/db":                   `"shop/db" is neither`,
		"5432":                      `"5432" is neither`,
		"tcp://":                    `"tcp://" is neither`,
		"a\x1b[2Jb":                 `"a [2Jb" is neither`,
		"db:99999":                  `"db:99999" has no valid port`,
		"db:":                       `"db:" has no valid port`,
		"tcp://db:pg":               `"tcp://db:***" has no valid port`,
		"pg.example.test":           `"pg.example.test" is outside`,
		"example.com":               `"example.com" is outside`,
		"2001:db8::1":               `"2001:db8::1" is outside`,
		"udp://dns.example.test:53": "only TCP",
		"- flags":                   `"- flags" has a dash`,
		"-db":                       "removes what another entry needs",
		"app:pw@pg:5432":            "may hold a password",
		strings.Repeat("x", 2000):   "write NAME",
	} {
		got := Parse("shop", "db, "+entry+", cache")
		if names(got.Needs) != "shop/db shop/cache" || len(got.Dropped) > 0 || len(got.Problems) != 1 || !strings.Contains(got.Problems[0], want) {
			t.Errorf("%q gave %+v, want one problem with %q", entry, got, want)
		}
	}
}

func TestWhatMayBeAPasswordIsNotReadAndIsReported(t *testing.T) {
	for text, want := range map[string]string{
		"db, postgres://pg/x?password=a, b, redis://cache": "shop/db shop/pg shop/cache",
		"db, postgres://app:p@ss,word@pg/x, cache":         "shop/db shop/cache",
		"db, postgres://app:pass, word":                    "shop/db",
		"db, postgres://app:a, tcp://b:1/c@pg":             "shop/db",
	} {
		if got := Parse("shop", text); names(got.Needs) != want || len(got.Problems) != 1 || !strings.Contains(got.Problems[0], "password") {
			t.Errorf("Parse(%q) = %+v, want %s and one problem", text, got, want)
		}
	}
}

func TestParseHasLimits(t *testing.T) {
	if got := Parse("shop", strings.Repeat("db,", MaxEntries)); len(got.Needs) != 1 || got.Problems != nil {
		t.Errorf("at the limit: %+v", got)
	}
	for _, text := range []string{strings.Repeat("db,", MaxEntries+1), strings.Repeat("x", MaxBytes+1)} {
		if got := Parse("shop", text); got.Needs != nil || len(got.Problems) != 1 {
			t.Errorf("%d bytes gave %+v", len(text), got)
		}
	}
}

func TestNoPartOfAPasswordComesOut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// Only the password holds these marks, so each is a leak wherever it turns up.
	marks := []string{"zq", "ZQ", "zq.zq.zq", "777"}
	noise := []string{",", ", ", " ", ";", "\n", "@", "/", "#", " # ", "?", ":", "://", "=", "&", "'", `"`, "[", "]", "-", "%", "\u00a0", "pwd="}
	for range 8000 {
		var password string
		for range 1 + r.IntN(8) {
			password += pick(r, pick(r, marks...), pick(r, noise...))
		}
		url := fmt.Sprintf(pick(r,
			"postgres://app:%s@pg.example.test:5432/x", "redis://:%s@cache", "-https://app:%s@example.com", "odd://app:%s@pg:99999",
			"postgres:/app:%s@pg", "postgres//app:%s@pg", "://app:%s@", "app:%s@tcp(db:3306)/x", "tcp://app:%s@[", "postgres://app:zq%s",
			"postgres://pg.example.test/x?password=%s", "postgres://app:pw@bad_host?ssl=1&Password=%s&a=b", "jdbc:sqlserver://pg:1433;pwd=%s",
		), password)
		if strings.HasPrefix(url, "postgres://app:zq") && strings.Contains(url, "@") {
			continue // what follows the last "@" is a host by any reading
		}
		text := pick(r, "", "db, ", "db:5432\n", "tcp://a.example.test:1, ", "amqp://a:b@mq,") + url + pick(r, "", ", cache", " redis://:b@cache")
		if got := fmt.Sprint(Parse("shop", text)); strings.Contains(strings.ToLower(got), "zq") || strings.Contains(got, "777") {
			t.Fatalf("Parse(%q) = %s", text, got)
		}
	}
}

func TestParseReadsWhatFormatWrites(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	labels := []string{"db", "shop", "svc", "com", "localhost", "db-0", "cluster", "3scale", "token"}
	hosts := []string{"pg.example.test", "example.com", "db.corp", "db", "localhost", "192.0.2.1", "2001:db8::1"}
	for range 2000 {
		var needs []model.Subject
		for range r.IntN(6) {
			needs = appendNew(needs, pick(r, service(pick(r, labels...), pick(r, labels...)), address(pick(r, hosts...), uint16(1+r.IntN(65535)))))
		}
		text := Format("shop", needs)
		if got := Parse("shop", text); !slices.Equal(got.Needs, needs) || got.Problems != nil {
			t.Fatalf("%v was written %q and read as %+v", needs, text, got)
		}
	}
	const clean = "db, cache.other, tcp://pg.example.test:5432"
	if got := Format("shop", Parse("shop", clean).Needs); got != clean {
		t.Errorf("the clean form became %q", got)
	}
}
