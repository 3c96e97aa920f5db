package depend

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestVariablesComeAsTheKubeletGivesThem(t *testing.T) {
	configMaps := map[string]map[string]string{
		"a":     {"DB_HOST": "db", "STORE": "cache"},
		"b":     {"DB_HOST": "192.0.2.1"},
		"agent": {"HOST": "collector"},
	}
	a, b := Source{ConfigMap: "a"}, Source{ConfigMap: "b"}
	key := func(name, key string) []Variable {
		return []Variable{{Name: name, From: Source{ConfigMap: "a", Key: key}}}
	}
	for name, c := range map[string]struct {
		Container
		want string
	}{
		"envFrom":                     {Container{EnvFrom: []Source{b, a}}, "db"},
		"a later envFrom wins":        {Container{EnvFrom: []Source{a, b}}, ""},
		"env wins":                    {Container{EnvFrom: []Source{a}, Env: []Variable{{Name: "DB_HOST", Value: "orders"}}}, "orders"},
		"a Secret's key wins":         {Container{EnvFrom: []Source{a}, Env: []Variable{{Name: "DB_HOST", From: Source{Secret: "s"}}}}, ""},
		"a later env wins":            {Container{Env: []Variable{{Name: "HOST", Value: "db"}, {Name: "HOST", Value: "cache"}}}, "cache"},
		"a prefix counts":             {Container{EnvFrom: []Source{{ConfigMap: "agent", Prefix: "STATSD_"}}}, ""},
		"the variable makes a host":   {Container{Env: key("REDIS_HOST", "STORE")}, "cache"},
		"the variable unmakes a host": {Container{Env: key("DB_NAME", "DB_HOST")}, ""},
		"a missing key":               {Container{EnvFrom: []Source{a}, Env: key("DB_HOST", "absent")}, "db"},
		"a missing ConfigMap":         {Container{EnvFrom: []Source{{ConfigMap: "absent"}}}, ""},
		"a reference to a key":        {Container{EnvFrom: []Source{a}, Args: []string{"redis://$(STORE)/0"}}, "cache db"},
		"an earlier variable":         {Container{Env: []Variable{{Name: "A", Value: "db"}, {Name: "B", Value: "http://$(A).other"}}}, "db.other"},
		"a later variable":            {Container{Env: []Variable{{Name: "B", Value: "http://$(A)"}, {Name: "A", Value: "db"}}}, ""},
	} {
		if got := edges(c.Container, configMaps); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyPlacesAreKept(t *testing.T) {
	wiring := Wire("shop", []Container{{
		Name:    "wait",
		EnvFrom: []Source{{ConfigMap: "settings"}},
		Env:     []Variable{{Name: "DATABASE_URL", Value: "postgres://zq:zq@zq1/zq"}},
		Args:    []string{"zq1:5432", "zq2:5432"},
	}})
	settings := ScanConfigMap("shop", map[string]string{"A_HOST": "zq2", "DB_HOST": "zq3", "X": "http://$zq"})
	want := []Mention{
		{DigestOf(service("shop", "zq1")), "env DATABASE_URL"},
		{DigestOf(service("shop", "zq2")), "args of container wait"},
		{DigestOf(service("shop", "zq3")), "configmap/settings, key DB_HOST"},
	}
	if got := wiring.Mentions(func(string) ConfigMap { return settings }); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if kept := fmt.Sprintf("%+v %+v", wiring, settings); strings.Contains(kept, "zq") {
		t.Errorf("a value is kept in %s", kept)
	}
}
