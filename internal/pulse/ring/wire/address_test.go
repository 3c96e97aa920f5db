package wire

import (
	"strings"
	"testing"
)

var addresses = map[string]bool{
	"m-a@127.0.0.1:7000": true, "m-a@[::1]:7000": true,
	"": false, "m-a": false, "127.0.0.1:7000": false, "@127.0.0.1:7000": false, "m-a@127.0.0.1": false, "m-a@localhost:7000": false,
	"M/a@127.0.0.1:7000": false, "m-a@m-b@127.0.0.1:7000": false, "m-a@[::1%lo]:7000": false, strings.Repeat("m", 5000) + "@127.0.0.1:7000": false,
}

func TestAnAddressIsAMemberAnIPAndAPort(t *testing.T) {
	for text, valid := range addresses {
		if a, err := ParseAddress(text); (err == nil) != valid || valid && a.String() != text {
			t.Errorf("%.40q gave %v and %v", text, a, err)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for text := range addresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAddress(text)
		if err != nil {
			if len(err.Error()) > 2000 || strings.Contains(err.Error(), "\n") {
				t.Fatalf("the refusal is not fit for a log: %v", err)
			}
			return
		}
		if again, err := ParseAddress(a.String()); err != nil || again != a {
			t.Fatalf("%v reads back as %v and %v", a, again, err)
		}
	})
}
