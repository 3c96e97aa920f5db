package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

const twoContexts = `
current-context: a
clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}, {name: b, cluster: {server: "https://127.0.0.1:2"}}]
users: [{name: a, user: {token: first}}, {name: b, user: {token: second}}]
contexts: [{name: a, context: {cluster: a, user: a, namespace: shop}}, {name: b, context: {cluster: b, user: b}}]
`

func TestTheConnectionsFlagsMeanWhatKubectlsDo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte(twoContexts), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"", "--context b", "--cluster b --user a -n bank", "-s https://127.0.0.1:3 --token third --insecure-skip-tls-verify",
		"--as ann --as-uid 7 --as-group x --as-group y --as-user-extra k=1 --as-user-extra k=2=3 --as-user-extra bare",
		"--request-timeout 7s --disable-compression --tls-server-name api", "--certificate-authority FILE --client-certificate FILE --client-key FILE",
	} {
		var ours kubeFlags
		var ourSet, theirSet pflag.FlagSet
		theirs := genericclioptions.NewConfigFlags(false)
		theirs.CacheDir = nil
		theirs.AddFlags(&theirSet)
		ours.addTo(&ourSet)
		args := strings.Fields(strings.ReplaceAll("--kubeconfig FILE "+line, "FILE", file))
		if ourSet.Parse(args) != nil || theirSet.Parse(args) != nil {
			t.Fatalf("%q is not understood", line)
		}
		got, err := ours.config()
		want, _ := theirs.ToRESTConfig()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %v and %v, want %v", line, got, err, want)
		}
		namespace, _, _ := ours.loader().Namespace()
		if want, _, _ := theirs.ToRawKubeConfigLoader().Namespace(); namespace != want {
			t.Errorf("%q gave the namespace %q, want %q", line, namespace, want)
		}
		theirSet.VisitAll(func(want *pflag.Flag) {
			if got := ourSet.Lookup(want.Name); got == nil || got.Shorthand != want.Shorthand || got.DefValue != want.DefValue || got.Value.Type() != want.Value.Type() {
				t.Errorf("--%s is %+v, want %+v", want.Name, got, want)
			}
		})
	}
}

func TestAKubeconfigMayComeThroughAPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close() //nolint:errcheck // it was only read
	if _, err := in.WriteString(twoContexts); err != nil || in.Close() != nil {
		t.Fatal(err)
	}
	a := &app{flags: kubeFlags{file: fmt.Sprint("/dev/fd/", out.Fd())}}
	for range 2 {
		if config, err := a.flags.config(); err != nil || config.BearerToken != "first" {
			t.Errorf("it gave %v and %v", config, err)
		}
		if namespace, err := a.namespace(); namespace != "shop" {
			t.Errorf("the namespace is %q, with %v", namespace, err)
		}
	}
}
