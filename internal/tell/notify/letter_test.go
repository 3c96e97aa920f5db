package notify

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"testing"
)

// The file has every field. It is never recorded anew: users' webhooks read such letters.
func TestALetterKeepsAllThatVersion1Had(t *testing.T) {
	released, err := os.ReadFile("testdata/letter-v1.json")
	var l letter
	var was, is map[string]any
	err = errors.Join(err, json.Unmarshal(released, &l), json.Unmarshal(released, &was))
	written, failure := json.Marshal(l)
	if err := errors.Join(err, failure, json.Unmarshal(written, &is)); err != nil {
		t.Fatal(err)
	}
	for name, value := range was {
		if !reflect.DeepEqual(is[name], value) {
			t.Errorf("%s was %v, and is now %v", name, value, is[name])
		}
	}
	if l.Version != letterVersion || l.State != resolved {
		t.Errorf("its version and state are now %d and %s", letterVersion, resolved)
	}
}
