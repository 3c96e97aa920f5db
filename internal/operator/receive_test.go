package operator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAReceiverThatIsHalfSetUpDoesNotStart(t *testing.T) {
	const address = "127.0.0.1:0"
	token, empty := filepath.Join(t.TempDir(), "token"), filepath.Join(t.TempDir(), "empty")
	for file, text := range map[string]string{token: "s3cret\n", empty: "\n"} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for r, want := range map[Receiver]string{
		{Address: address}:                                                    "--alerts-token-file",
		{TokenFile: token}:                                                    "--alerts-address",
		{Address: address, TokenFile: empty}:                                  "has no token",
		{Address: address, TokenFile: token + "s"}:                            "no such file",
		{Address: address, TokenFile: token, KeyFile: token}:                  "or neither",
		{Address: address, TokenFile: token, CertFile: token, KeyFile: token}: "--alerts-cert-file",
		{Address: "127.0.0.1", TokenFile: token}:                              "another --alerts-address",
	} {
		if _, _, err := r.listen(t.Context()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%+v gives %v, not %q", r, err, want)
		}
	}
}
