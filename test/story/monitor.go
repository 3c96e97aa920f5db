package story

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"suture.dev/suture/internal/lab/process"
)

// monitorPatience is there to end a broken test.
const monitorPatience = 3 * time.Minute

// Network is where a program runs: in that of a cluster's control plane, for which a Story or a Suite will do, or in Host.
type Network interface {
	Within(func() error) error
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}

// Host is the machine's own network, which a cluster of simulated nodes shares.
type Host struct{}

// Within calls f.
func (Host) Within(f func() error) error { return f() }

// Dial connects to an address.
func (Host) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// FreeAddress is on a loopback address of its own, so that none of the lab's connections takes the port meanwhile.
func FreeAddress(t testing.TB, in Network) (address string) {
	t.Helper()
	if err := in.Within(func() error {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.90.90:0")
		if err != nil {
			return err
		}
		address = listener.Addr().String()
		return listener.Close()
	}); err != nil {
		t.Fatal(err)
	}
	return address
}

// Get gives the body of a 200.
func Get(ctx context.Context, in Network, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DialContext: in.Dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

// Monitor is a running Prometheus or Alertmanager, from Debian's package. It ends with its test, and go test -artifacts keeps its files.
type Monitor struct {
	// Address is on the loopback of its network.
	Address string

	t       testing.TB
	network Network
	dir     string
	process *process.Process
}

func newMonitor(t testing.TB, in Network) *Monitor {
	t.Helper()
	dir, err := os.MkdirTemp(t.ArtifactDir(), "monitor-")
	if err != nil {
		t.Fatal(err)
	}
	return &Monitor{Address: FreeAddress(t, in), t: t, network: in, dir: dir}
}

// StartAlertmanager starts one that has no peers, and returns when it takes alerts.
func StartAlertmanager(t testing.TB, in Network, config string) *Monitor {
	t.Helper()
	m := newMonitor(t, in)
	m.start("prometheus-alertmanager", config, "--storage.path="+filepath.Join(m.dir, "data"), "--cluster.listen-address=")
	return m
}

// URL is that of its API's root.
func (m *Monitor) URL() string { return "http://" + m.Address }

// Get asks it for a path, such as /api/v2/alerts.
func (m *Monitor) Get(ctx context.Context, path string) (string, error) {
	return Get(ctx, m.network, m.URL()+path)
}

// Log gives what it has logged so far.
func (m *Monitor) Log() string {
	text, _ := os.ReadFile(filepath.Join(m.dir, "log")) // start made the file
	return string(text)
}

// Stop kills it before the end of its test.
func (m *Monitor) Stop() { m.process.Stop() }

func (m *Monitor) write(name, content string) (path string) {
	m.t.Helper()
	path = filepath.Join(m.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return path
}

// start runs a program, whose name is also that of its package.
func (m *Monitor) start(program, config string, args ...string) {
	m.t.Helper()
	var err error
	m.process, err = process.Start(m.t.Context(), process.Spec{
		Name: program, Path: program, Log: filepath.Join(m.dir, "log"), Within: m.network.Within,
		Args: append(args, "--config.file="+m.write("config.yaml", config), "--web.listen-address="+m.Address),
	})
	if err != nil {
		m.t.Fatalf("%v; on Debian: apt-get install %s", err, program)
	}
	m.t.Cleanup(m.Stop)
	m.await(m.t, program+" to be ready", func(ctx context.Context) error {
		_, err := m.Get(ctx, "/-/ready")
		return err
	})
}

func (m *Monitor) await(t testing.TB, what string, check func(context.Context) error) {
	t.Helper()
	var last error
	if err := wait.PollUntilContextTimeout(t.Context(), 250*time.Millisecond, monitorPatience, true, func(ctx context.Context) (bool, error) {
		last = check(ctx)
		return last == nil, m.process.Err()
	}); err != nil {
		t.Fatalf("waiting for %s: %v; %v", what, err, last)
	}
}
