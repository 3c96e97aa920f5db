package fence

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"suture.dev/suture/internal/pulse/window"
)

var place = metav1.ObjectMeta{Namespace: "suture-system", Name: "suture-fence"}

func keyAt(epoch, term uint64, fill byte) window.Key {
	return window.Key{Fence: window.Fence{Epoch: epoch, Term: term}, Public: bytes.Repeat([]byte{fill}, ed25519.PublicKeySize)}
}

func holding(data string) client.WithWatch {
	return fake.NewClientBuilder().WithObjects(&corev1.Secret{ObjectMeta: place, Data: map[string][]byte{"fence.json": []byte(data)}}).Build()
}

func secretIn(t *testing.T, c client.Client) *corev1.Secret {
	t.Helper()
	secret := &corev1.Secret{ObjectMeta: place}
	if err := c.Get(t.Context(), client.ObjectKeyFromObject(secret), secret); err != nil {
		t.Fatal(err)
	}
	return secret
}

func raise(t *testing.T, c client.Client, key window.Key) {
	t.Helper()
	if err := (Secret{c}).Raise(t.Context(), key); err != nil {
		t.Fatal(err)
	}
}

func wantKey(t *testing.T, c client.Client, want window.Key) {
	t.Helper()
	if got, err := (Secret{c}).Read(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}

// golden has keyAt(2, 7, 7). It is never recorded anew: clusters have such Secrets.
func golden(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/fence-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(data))
}

func TestTheFirstFormatIsReadAndWritten(t *testing.T) {
	wantKey(t, holding(golden(t)), keyAt(2, 7, 7))
	c := fake.NewFakeClient()
	wantKey(t, c, window.Key{})
	raise(t, c, keyAt(2, 7, 7))
	if got := string(secretIn(t, c).Data["fence.json"]); got != golden(t) {
		t.Errorf("it wrote %s", got)
	}
}

func TestALaterFormatStillFences(t *testing.T) {
	c := holding(strings.Replace(golden(t), `"v":1`, `"v":2,"more":true`, 1))
	wantKey(t, c, keyAt(2, 7, 7))
	if err := (Secret{c}).Raise(t.Context(), keyAt(2, 6, 1)); !errors.Is(err, ErrSuperseded) {
		t.Errorf("got %v", err)
	}
}

func TestTheFenceOnlyRises(t *testing.T) {
	standing := keyAt(2, 7, 7)
	for name, tc := range map[string]struct {
		key, after window.Key
		want       error
	}{
		"a later term":                   {keyAt(2, 8, 1), keyAt(2, 8, 1), nil},
		"a later epoch, an earlier term": {keyAt(3, 1, 1), keyAt(3, 1, 1), nil},
		"the same key again":             {standing, standing, nil},
		"the same fence, another key":    {keyAt(2, 7, 1), standing, ErrSuperseded},
		"an earlier term":                {keyAt(2, 6, 7), standing, ErrSuperseded},
		"an earlier epoch, a later term": {keyAt(1, 99, 1), standing, ErrSuperseded},
	} {
		t.Run(name, func(t *testing.T) {
			c := holding(golden(t))
			before := secretIn(t, c).ResourceVersion
			if err := (Secret{c}).Raise(t.Context(), tc.key); !errors.Is(err, tc.want) {
				t.Errorf("got %v, want %v", err, tc.want)
			}
			wantKey(t, c, tc.after)
			if written := secretIn(t, c).ResourceVersion != before; written != (tc.after.Fence != standing.Fence) {
				t.Errorf("written: %t", written)
			}
		})
	}
}

func TestARaiseLosesToAWriterWhoCameBetween(t *testing.T) {
	for name, tc := range map[string]struct {
		c    client.WithWatch
		lost func(error) bool
	}{
		"with no Secret": {fake.NewFakeClient(), apierrors.IsAlreadyExists},
		"with a Secret":  {holding(golden(t)), apierrors.IsConflict},
	} {
		t.Run(name, func(t *testing.T) {
			rival := keyAt(2, 9, 9)
			overtaken := Secret{interceptor.NewClient(tc.c, interceptor.Funcs{
				Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, _ ...client.GetOption) error {
					defer raise(t, c, rival)
					return c.Get(ctx, key, o)
				},
			})}
			if err := overtaken.Raise(t.Context(), keyAt(2, 8, 8)); !tc.lost(err) {
				t.Errorf("got %v", err)
			}
			if err := overtaken.Raise(t.Context(), keyAt(2, 8, 8)); !errors.Is(err, ErrSuperseded) {
				t.Errorf("the next try got %v", err)
			}
			wantKey(t, tc.c, rival)
		})
	}
}

func TestCorruptDataGivesNoKeyAndIsReplaced(t *testing.T) {
	good := golden(t)
	for name, data := range map[string]string{
		"empty":           "",
		"null":            "null",
		"cut short":       good[:len(good)-1],
		"no version":      strings.Replace(good, `"v":1,`, "", 1),
		"a short key":     strings.Replace(good, "BwcH", "", 1),
		"a negative term": strings.Replace(good, `"term":7`, `"term":-7`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			c := holding(data)
			wantKey(t, c, window.Key{})
			raise(t, c, keyAt(1, 1, 1))
			wantKey(t, c, keyAt(1, 1, 1))
		})
	}
}

func TestAFenceThatCannotBeReadIsNotTakenForNone(t *testing.T) {
	c, down := fake.NewFakeClient(), errors.New("the API server is down")
	blind := Secret{interceptor.NewClient(c, interceptor.Funcs{
		Get: func(context.Context, client.WithWatch, client.ObjectKey, client.Object, ...client.GetOption) error {
			return down
		},
	})}
	if _, err := blind.Read(t.Context()); !errors.Is(err, down) {
		t.Errorf("a read got %v", err)
	}
	if err := blind.Raise(t.Context(), keyAt(1, 1, 1)); !errors.Is(err, down) {
		t.Errorf("a raise got %v", err)
	}
	wantKey(t, c, window.Key{})
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(golden(f)))
	f.Add([]byte(`{"v":1,"epoch":1e99,"publicKey":[1]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		key := decode(data)
		if reflect.DeepEqual(key, window.Key{}) {
			return
		}
		again, err := json.Marshal(stored{Version: version, Fence: key.Fence, PublicKey: key.Public})
		if err != nil || len(key.Public) != ed25519.PublicKeySize || !reflect.DeepEqual(decode(again), key) {
			t.Errorf("%v is neither zero nor a whole key that can be stored again", key)
		}
	})
}
