package window

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"suture.dev/suture/internal/core/model"
)

const (
	// MaxTokenBytes has room for MaxEntries actions and holds with the longest names that Kubernetes allows.
	MaxTokenBytes = 3 << 20
	// MaxPassBytes has room for one such action.
	MaxPassBytes = 4 << 10

	tokenVersion = 1
	audience     = "suture.dev/window"
)

func init() { jwt.TimePrecision = time.Millisecond } // a window lasts only seconds

// claims are a window as a JWT has it. Replicas of two releases exchange them, so fields are only ever added.
type claims struct {
	jwt.RegisteredClaims
	Version int          `json:"v"`
	Fence   Fence        `json:"fence"`
	Serial  uint64       `json:"serial"`
	Actions []Permit     `json:"actions,omitempty"`
	Holds   []model.Hold `json:"holds,omitempty"`
}

// Key is the public half of a leader's key, with the fence that it is good under.
type Key struct {
	Fence  Fence
	Public ed25519.PublicKey
}

// Signer has the private half, which never leaves the leader's memory.
type Signer struct {
	Key
	leader  string
	private ed25519.PrivateKey
}

// NewSigner makes the key for one leader's term.
func NewSigner(leader string, fence Fence) *Signer {
	public, private, _ := ed25519.GenerateKey(nil) // the system's source of randomness does not fail
	return &Signer{Key: Key{Fence: fence, Public: public}, leader: leader, private: private}
}

// Sign makes a window the signer's own, and gives its token.
func (s *Signer) Sign(w Window) (Window, string, error) {
	w.Fence, w.Leader, w.signer = s.Fence, s.leader, s
	token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, claims{
		RegisteredClaims: jwt.RegisteredClaims{
			ID: w.ID(), Issuer: w.Leader, Audience: jwt.ClaimStrings{audience},
			IssuedAt: jwt.NewNumericDate(w.Issued), ExpiresAt: jwt.NewNumericDate(w.Expires),
		},
		Version: tokenVersion, Fence: w.Fence, Serial: w.Serial, Actions: w.Actions, Holds: w.Holds,
	}).SignedString(s.private)
	if err != nil {
		return Window{}, "", fmt.Errorf("sign window %s: %w", w.ID(), err)
	}
	return w, token, nil
}

// Pass gives the token of the window with one of its actions and nothing else, which is small enough to go with the call.
// It is empty for an action that the window does not list, and for a window that this replica has not signed.
func (w Window) Pass(a model.Action) (string, error) {
	permit := PermitFor(a)
	if w.signer == nil || !w.Lists(permit) {
		return "", nil
	}
	w.Actions, w.Holds = []Permit{permit}, nil
	_, token, err := w.signer.Sign(w)
	return token, err
}

// The ways in which a token is refused. None quotes it.
var (
	ErrTooLarge    = errors.New("the window's token is too large")
	ErrMalformed   = errors.New("the window's token is malformed")
	ErrForged      = errors.New("the window is not signed with the leader's key")
	ErrOtherLeader = errors.New("the window is not the present leader's")
)

var parser = jwt.NewParser(jwt.WithValidMethods([]string{jwt.SigningMethodEdDSA.Alg()}), jwt.WithoutClaimsValidation(), jwt.WithStrictDecoding())

// Verify gives the window in a token that the key's owner has signed. Whether it is still open is for a Board to say.
func (k Key) Verify(token string) (Window, error) {
	if len(token) > MaxTokenBytes {
		return Window{}, ErrTooLarge
	}
	if err := k.screen(token); err != nil {
		return Window{}, err
	}
	var c claims
	_, err := parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return k.Public, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed), !c.whole():
		return Window{}, ErrMalformed
	case c.Fence != k.Fence:
		return Window{}, k.otherLeader(c.Fence)
	case err != nil:
		return Window{}, ErrForged
	}
	return Window{Fence: c.Fence, Serial: c.Serial, Leader: c.Issuer, Issued: c.IssuedAt.Time, Expires: c.ExpiresAt.Time, Actions: c.Actions, Holds: c.Holds}, nil
}

// screen refuses a token that the key has not signed, and reads no more of it than its fence. The parser decodes every
// claim before it looks at the signature, and a stranger's megabytes would cost it a hundred times as many.
func (k Key) screen(token string) error {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 {
		return ErrMalformed
	}
	if k.made(parts[2], parts[0]+"."+parts[1]) {
		return nil
	}
	var claimed struct{ Fence *Fence }
	payload, err := parser.DecodeSegment(parts[1])
	switch {
	case err != nil, json.Unmarshal(payload, &claimed) != nil, claimed.Fence == nil:
		return ErrMalformed
	case *claimed.Fence != k.Fence:
		return k.otherLeader(*claimed.Fence)
	}
	return ErrForged
}

// made checks the signature's length as text because the decoder skips line breaks, and a window has only one token.
func (k Key) made(signature, text string) bool {
	if len(signature) != base64.RawURLEncoding.EncodedLen(ed25519.SignatureSize) {
		return false
	}
	raw, err := parser.DecodeSegment(signature)
	return err == nil && jwt.SigningMethodEdDSA.Verify(text, raw, k.Public) == nil
}

func (k Key) otherLeader(claimed Fence) error {
	return fmt.Errorf("%w: it has fence %s, and the fence is %s", ErrOtherLeader, claimed, k.Fence)
}

func (c *claims) whole() bool {
	return c.Version == tokenVersion && c.IssuedAt != nil && c.ExpiresAt != nil && len(c.Audience) == 1 && c.Audience[0] == audience
}
