package window

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"suture.dev/suture/internal/core/model"
)

var (
	noon      = time.Date(2026, time.March, 1, 12, 0, 0, 250e6, time.UTC)
	testFence = Fence{Epoch: 2, Term: 7}
	evict     = model.Action{Op: model.Evict, Target: model.Ref{Subject: model.Subject{Kind: "Pod", Namespace: "shop", Name: "web-1"}, UID: "uid-1"}}
	taint     = model.Action{Op: model.SetTaint, DryRun: true, Target: model.Ref{Subject: model.Subject{Kind: model.KindNode, Name: "n1"}, UID: "uid-2"}}
	hold      = model.Hold{Workload: model.Subject{Kind: model.KindDeployment, Namespace: "shop", Name: "web"}, On: model.HoldPods, Until: noon.Add(2 * time.Minute)}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sample() Window {
	w := For([]model.Action{evict, taint}, []model.Hold{hold}, noon, 8*time.Second)
	w.Serial = 41
	return w
}

func sign(t testing.TB, s *Signer, w Window) (Window, string) {
	t.Helper()
	w, token, err := s.Sign(w)
	if err != nil {
		t.Fatal(err)
	}
	return w, token
}

// bare leaves out what a token does not carry: the signer, and the zone of its times.
func bare(w Window) Window {
	w.signer, w.Issued, w.Expires = nil, w.Issued.UTC(), w.Expires.UTC()
	return w
}

func wantWindow(t *testing.T, key Key, token string, want Window) {
	t.Helper()
	if got, err := key.Verify(token); err != nil || !reflect.DeepEqual(bare(got), bare(want)) {
		t.Errorf("got %+v and error %v, want %+v", got, err, want)
	}
}

func segment(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func payloadOf(token string) string {
	return string(must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])))
}

// signedAs makes a token of any payload, by any method.
func signedAs(method jwt.SigningMethod, key any, payload string) string {
	text := segment(`{"alg":"`+method.Alg()+`","typ":"JWT"}`) + "." + segment(payload)
	return text + "." + segment(string(must(method.Sign(text, key))))
}

func TestATokenCarriesItsWindow(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	w, token := sign(t, s, sample())
	if w.ID() != "2.7.41" || w.Leader != "replica-a" {
		t.Errorf("it is window %s of %q", w.ID(), w.Leader)
	}
	wantWindow(t, s.Key, token, w)
}

// A JWT's times are read as floating-point numbers, which can cost a millisecond.
func TestATokenNeverExpiresLaterThanItsWindow(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	for i := range time.Duration(100) {
		w, token := sign(t, s, For(nil, nil, noon.Add(i*9_973_001), 8*time.Second))
		if early := w.Expires.Sub(must(s.Verify(token)).Expires); early < 0 || early >= 2*time.Millisecond {
			t.Fatalf("it expires %s early", early)
		}
	}
}

func TestBadTokensAreRefused(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	_, good := sign(t, s, sample())
	payload := payloadOf(good)
	by := func(fence Fence) string {
		_, token := sign(t, NewSigner("replica-a", fence), sample())
		return token
	}
	signedWith := func(from, to string) string {
		return signedAs(jwt.SigningMethodEdDSA, s.private, strings.Replace(payload, from, to, 1))
	}
	unsigned := segment(`{"alg":"none"}`) + "." + segment(payload)
	for name, tc := range map[string]struct {
		token string
		want  error
	}{
		"another key":               {by(testFence), ErrForged},
		"another pod put in":        {strings.Replace(good, segment(payload), segment(strings.Replace(payload, "uid-1", "uid-9", 1)), 1), ErrForged},
		"alg none":                  {signedAs(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, payload), ErrForged},
		"alg none, but signed":      {unsigned + "." + segment(string(ed25519.Sign(s.private, []byte(unsigned)))), ErrForged},
		"HS256 with the public key": {signedAs(jwt.SigningMethodHS256, []byte(s.Public), payload), ErrForged},
		"an earlier term":           {by(Fence{Epoch: 2, Term: 6}), ErrOtherLeader},
		"a later epoch":             {by(Fence{Epoch: 3, Term: 7}), ErrOtherLeader},
		"our key, another fence":    {signedWith(`"term":7`, `"term":8`), ErrOtherLeader},
		"another audience":          {signedWith(audience, "other"), ErrMalformed},
		"another version":           {signedWith(`"v":1`, `"v":2`), ErrMalformed},
		"no expiry":                 {signedWith(`"exp"`, `"x"`), ErrMalformed},
		"no time of issue":          {signedWith(`"iat"`, `"x"`), ErrMalformed},
		"null":                      {signedWith(payload, "null"), ErrMalformed},
		"empty":                     {"", ErrMalformed},
		"four parts":                {good + ".e30", ErrMalformed},
		"a line break":              {good + "\n", ErrForged},
		"as large as may be":        {strings.Repeat(".", MaxTokenBytes), ErrMalformed},
		"too large":                 {strings.Repeat(".", MaxTokenBytes+1), ErrTooLarge},
	} {
		if w, err := s.Verify(tc.token); !errors.Is(err, tc.want) || !reflect.DeepEqual(w, Window{}) {
			t.Errorf("%s: got window %s and error %v, want %v", name, w.ID(), err, tc.want)
		}
	}
}

func TestATokenThatIsCutShortIsRefused(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	_, token := sign(t, s, sample())
	for n := range len(token) {
		if _, err := s.Verify(token[:n]); err == nil {
			t.Fatalf("the first %d bytes pass", n)
		}
	}
}

func TestTheZeroKeyVerifiesNothing(t *testing.T) {
	_, token := sign(t, NewSigner("replica-a", Fence{}), sample())
	if _, err := (Key{}).Verify(token); !errors.Is(err, ErrForged) {
		t.Errorf("got %v", err)
	}
}

// Memory stands in for time, which a busy machine would make too loose a measure.
func TestARefusalCostsLittle(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	many := "[" + strings.Repeat("{},", MaxTokenBytes/4-100) + "{}]"
	forged := func(header, payload string) string {
		return segment(header) + "." + segment(payload) + "." + segment(strings.Repeat("\x01", ed25519.SignatureSize))
	}
	for name, tc := range map[string]struct {
		token string
		most  uint64
	}{
		"too large":      {forged(many, many), 64 << 10},
		"many holds":     {forged(`{"alg":"EdDSA"}`, `{"holds":`+many+`}`), 4 * MaxTokenBytes},
		"many audiences": {forged(`{"alg":"EdDSA"}`, `{"aud":`+many+`}`), 4 * MaxTokenBytes},
		"a large header": {forged(`{"x":`+many+`}`, `{}`), 4 * MaxTokenBytes},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := s.Verify(tc.token)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > tc.most {
			t.Errorf("%s: error %v after %d KiB", name, err, used>>10)
		}
	}
}

func TestTheLargestWindowAndPassFit(t *testing.T) {
	subject := model.Subject{Kind: model.Kind(strings.Repeat("K", 63)), Namespace: strings.Repeat("n", 63), Name: strings.Repeat("a", 253)}
	action := model.Action{Op: model.Delete, DryRun: true, Target: model.Ref{Subject: subject, UID: strings.Repeat("u", 36)}}
	longest := model.Hold{Workload: subject, On: model.HoldScaleUp, Until: noon.Add(1).In(time.FixedZone("", 19800))}
	w := For(slices.Repeat([]model.Action{action}, MaxEntries), slices.Repeat([]model.Hold{longest}, MaxEntries), noon, time.Minute)
	w.Serial = math.MaxUint64
	s := NewSigner(strings.Repeat("r", 253), Fence{Epoch: math.MaxUint64, Term: math.MaxUint64})
	w, token := sign(t, s, w)

	if got, err := s.Verify(token); err != nil || got.ID() != w.ID() || len(got.Actions) != MaxEntries || len(got.Holds) != MaxEntries {
		t.Errorf("a token of %d bytes gave window %s and error %v", len(token), got.ID(), err)
	}
	pass := must(w.Pass(action))
	if len(pass) == 0 || len(pass) > MaxPassBytes {
		t.Errorf("the pass has %d bytes", len(pass))
	}
	t.Logf("the token has %d bytes and the pass %d", len(token), len(pass))
}

func TestAPassListsOneActionOfItsWindow(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	w, _ := sign(t, s, sample())
	want := w
	want.Actions, want.Holds = []Permit{PermitFor(taint)}, nil
	wantWindow(t, s.Key, must(w.Pass(taint)), want)
}

func TestOnlyTheLeaderGivesAPassAndOnlyForWhatIsListed(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	w, token := sign(t, s, sample())
	if must(must(s.Verify(token)).Pass(evict)) != "" {
		t.Error("a follower's copy gave a pass")
	}
	forReal := taint
	forReal.DryRun = false
	if must(w.Pass(forReal)) != "" {
		t.Error("leave for a dry run gave a pass for the real thing")
	}
}

// golden is a token of the first release, with its key. It is never recorded anew: replicas of that release send such tokens.
func golden() (Key, string) {
	var g struct {
		PublicKey []byte
		Token     string
	}
	must(&g, json.Unmarshal(must(os.ReadFile("testdata/token-v1.json")), &g))
	return Key{Fence: testFence, Public: g.PublicKey}, g.Token
}

func goldenWindow() Window {
	w := sample()
	w.Fence, w.Leader = testFence, "replica-a"
	return w
}

func TestTheFirstReleasesTokenIsVerified(t *testing.T) {
	key, token := golden()
	wantWindow(t, key, token, goldenWindow())
}

func TestTheFirstReleaseFindsItsClaimsInOurToken(t *testing.T) {
	_, old := golden()
	_, token := sign(t, NewSigner("replica-a", testFence), sample())
	claimsOf := func(token string) jwt.MapClaims {
		c := jwt.MapClaims{}
		return must(c, json.Unmarshal([]byte(payloadOf(token)), &c))
	}
	ours := claimsOf(token)
	for name, want := range claimsOf(old) {
		if !reflect.DeepEqual(ours[name], want) {
			t.Errorf("%s is %v, want %v", name, ours[name], want)
		}
	}
}

func TestALaterReleasesClaimsAreIgnored(t *testing.T) {
	s := NewSigner("replica-a", testFence)
	w, token := sign(t, s, sample())
	wantWindow(t, s.Key, signedAs(jwt.SigningMethodEdDSA, s.private, `{"more":[1],`+payloadOf(token)[1:]), w)
}

func FuzzVerify(f *testing.F) {
	key, good := golden()
	for _, seed := range []string{good, "", "..", "e30.e30.", "e30.bnVsbA.AA"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, token string) {
		_, err := key.Verify(token)
		if (err == nil) != (token == good) {
			t.Fatalf("got %v", err)
		}
		wantKnown(t, err)
	})
}

// A fuzzer cannot sign, so this one is given the key in order to reach the claims.
func FuzzVerifySignedClaims(f *testing.F) {
	_, good := golden()
	f.Add(payloadOf(good))
	s := NewSigner("replica-a", testFence)
	f.Fuzz(func(t *testing.T, payload string) {
		w, err := s.Verify(signedAs(jwt.SigningMethodEdDSA, s.private, payload))
		if err == nil && w.Fence != testFence {
			t.Fatalf("window %s passes under fence %s", w.ID(), testFence)
		}
		wantKnown(t, err)
	})
}

func wantKnown(t *testing.T, err error) {
	t.Helper()
	known := []error{nil, ErrTooLarge, ErrMalformed, ErrForged, ErrOtherLeader}
	if !slices.ContainsFunc(known, func(k error) bool { return errors.Is(err, k) }) {
		t.Fatalf("an unknown refusal: %v", err)
	}
}
