package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeFlags are kubectl's. They come from client-go and not from cli-runtime, which would bring in Kustomize, and with
// it Go's plugin package: the linker then keeps all code, used or not, and each replica maps it.
type kubeFlags struct {
	clientcmd.ConfigOverrides
	file   string
	extras []string
	// loaded is kept, since a file that is a pipe can be read only once.
	loaded clientcmd.ClientConfig
}

func (f *kubeFlags) addTo(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.AuthOverrideFlags.Username.LongName, names.AuthOverrideFlags.Password.LongName = "", "" // kubectl deprecates these
	clientcmd.BindOverrideFlags(&f.ConfigOverrides, flags, names)
	flags.StringVar(&f.file, clientcmd.RecommendedConfigPathFlag, "", "The kubeconfig file to read, in place of those that KUBECONFIG names")
	flags.StringArrayVar(&f.extras, "as-user-extra", nil, "An extra of the user to impersonate, as KEY=VALUE; may be repeated")
}

// namespace is empty unless the flag names one.
func (f *kubeFlags) namespace() string { return f.Context.Namespace }

func (f *kubeFlags) loader() clientcmd.ClientConfig {
	if f.loaded != nil {
		return f.loaded
	}
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), f.ConfigOverrides
	rules.ExplicitPath, rules.DefaultClientConfig, overrides.ClusterDefaults = f.file, &clientcmd.DefaultClientConfig, clientcmd.ClusterDefaults
	extras := map[string][]string{}
	for _, extra := range f.extras {
		if key, value, is := strings.Cut(extra, "="); is {
			extras[key] = append(extras[key], value)
			overrides.AuthInfo.ImpersonateUserExtra = extras
		}
	}
	f.loaded = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides)
	return f.loaded
}

// config reads the kubeconfig as kubectl does, but for its habit of trying localhost when there is none.
func (f *kubeFlags) config() (*rest.Config, error) {
	loader := f.loader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	if _, outside := rest.InClusterConfig(); outside != nil && raw.CurrentContext+f.CurrentContext+f.ClusterInfo.Server+f.Context.Cluster == "" {
		return nil, errors.New("no cluster is configured; set KUBECONFIG, or pass --kubeconfig or --context")
	}
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	return config, nil
}
