package dist_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"suture.dev/suture/internal/dist"
	"suture.dev/suture/internal/install/chart"
)

var date = time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// release has, for each platform, a stand-in program that holds the platform's name.
func release(t *testing.T, version string, platforms ...dist.Platform) dist.Release {
	t.Helper()
	r := dist.Release{Version: version, Time: date, Revision: "0123abc", Programs: map[dist.Platform]string{}}
	for _, p := range platforms {
		r.Programs[p] = filepath.Join(t.TempDir(), "program")
		must(t, os.WriteFile(r.Programs[p], []byte(p.String()), 0o600))
	}
	return r
}

// written gives a release's files by name.
func written(t *testing.T, r dist.Release) map[string][]byte {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "dist")
	must(t, r.Write(dir))
	return contents(t, dir)
}

func contents(t *testing.T, dir string) map[string][]byte {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
	}
	return files
}

type member struct {
	*tar.Header
	data []byte
}

// untar also checks that a tar has nothing of the machine that made it: no owner, time or link.
func untar(t *testing.T, from io.Reader) map[string]member {
	t.Helper()
	members := map[string]member{}
	for archive := tar.NewReader(from); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return members
		}
		must(t, err)
		if header.Uid+header.Gid != 0 || header.Uname+header.Gname+header.Linkname != "" || !header.ModTime.Equal(date) {
			t.Errorf("a member has an owner, a link or a time of its own: %+v", header)
		}
		data, err := io.ReadAll(archive)
		must(t, err)
		members[header.Name] = member{header, data}
	}
}

func unzip(t *testing.T, data []byte) map[string]member {
	t.Helper()
	plain, err := gzip.NewReader(bytes.NewReader(data))
	must(t, err)
	return untar(t, plain)
}

func TestAReleaseHasEachFileAndItsChecksum(t *testing.T) {
	t.Parallel()
	files := written(t, release(t, "1.2.3", dist.Platforms...))
	want := []string{
		"checksums.txt", "suture-1.2.3.tgz", "suture-image.tar", "suture-krew.yaml", "suture.yaml",
		"suture_1.2.3_darwin_amd64.tar.gz", "suture_1.2.3_darwin_arm64.tar.gz", "suture_1.2.3_linux_amd64.tar.gz", "suture_1.2.3_linux_arm64.tar.gz",
	}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	var sums string
	for _, name := range want[1:] {
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(files[name]), name)
	}
	if got := string(files["checksums.txt"]); got != sums {
		t.Errorf("the checksums are\n%swant\n%s", got, sums)
	}
	for _, p := range dist.Platforms {
		members := unzip(t, files["suture_1.2.3_"+p.OS+"_"+p.Arch+".tar.gz"])
		if program := members["suture"]; len(members) != 1 || string(program.data) != p.String() || program.Mode != 0o755 {
			t.Errorf("the archive for %s has %+v", p, members)
		}
	}
}

func TestTheSameProgramsGiveTheSameBytes(t *testing.T) {
	t.Parallel()
	first, second := written(t, release(t, "1.2.3", dist.Platforms...)), written(t, release(t, "1.2.3", dist.Platforms...))
	if !maps.EqualFunc(first, second, bytes.Equal) {
		t.Errorf("the first has\n%sand the second\n%s", first[dist.ChecksumsFile], second[dist.ChecksumsFile])
	}
}

func TestThePackedChartGivesThePlainManifests(t *testing.T) {
	t.Parallel()
	r := release(t, "1.2.3-rc.1", dist.Platforms[0])
	files := written(t, r)
	const chartFile = "suture-1.2.3-rc.1.tgz"
	for name, m := range unzip(t, files[chartFile]) {
		if m.Typeflag != tar.TypeReg || slices.Contains(strings.Split(string(m.data), "\n"), "kind: Namespace") {
			t.Errorf("%s is no plain file, or makes a Namespace", name)
		}
	}
	packed, err := loader.LoadArchive(bytes.NewReader(files[chartFile]))
	must(t, err)
	if packed.Metadata.Version != r.Version || packed.AppVersion() != r.Version || len(packed.Schema) == 0 {
		t.Errorf("the chart is %+v, with a schema of %d bytes", packed.Metadata, len(packed.Schema))
	}
	manifests, err := chart.Chart{Chart: packed}.Manifests(nil)
	must(t, err)
	if manifests != string(files[dist.ManifestsFile]) {
		t.Error("the chart and the manifests differ")
	}
	for _, want := range []string{"suture.invalid/suture:1.2.3-rc.1", "kind: CustomResourceDefinition", "kind: Deployment"} {
		if !strings.Contains(manifests, want) {
			t.Errorf("the manifests lack %q", want)
		}
	}
}

func TestKrewIsToldOfEachArchive(t *testing.T) {
	t.Parallel()
	type download struct {
		Selector         struct{ MatchLabels dist.Platform }
		URI, SHA256, Bin string
	}
	for given, base := range map[string]string{"": "https://suture.dev/releases/v1.2.3/", "https://example.test/a/": "https://example.test/a/"} {
		r := release(t, "1.2.3", dist.Platforms...)
		r.BaseURL = given
		files := written(t, r)
		var plugin struct {
			APIVersion, Kind string
			Metadata         struct{ Name string }
			Spec             struct {
				Version, ShortDescription string
				Platforms                 []download
			}
		}
		must(t, yaml.Unmarshal(files[dist.KrewFile], &plugin))
		head := []string{plugin.APIVersion, plugin.Kind, plugin.Metadata.Name, plugin.Spec.Version}
		if !slices.Equal(head, []string{"krew.googlecontainertools.github.com/v1alpha2", "Plugin", "suture", "v1.2.3"}) ||
			plugin.Spec.ShortDescription == "" || len(plugin.Spec.Platforms) != len(dist.Platforms) {
			t.Errorf("the manifest is %+v", plugin)
		}
		for _, p := range dist.Platforms {
			want := download{URI: base + r.ArchiveFile(p), SHA256: fmt.Sprintf("%x", sha256.Sum256(files[r.ArchiveFile(p)])), Bin: "suture"}
			want.Selector.MatchLabels = p
			if !slices.Contains(plugin.Spec.Platforms, want) {
				t.Errorf("%+v is not among %+v", want, plugin.Spec.Platforms)
			}
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"", "dev", "v1.2.3", "1.2", "1.2.3+a", "1.2.3-0123456", "1.2.3-a-", " 1.2.3", "1.2.3-" + strings.Repeat("a", 58)} {
		if err := (dist.Release{Version: version}).Check(t.TempDir()); err == nil {
			t.Errorf("the version %q passed", version)
		}
	}
	for _, base := range []string{"example.test/a", "ftp://example.test", "https://me:secret@example.test", "https://example.test/?secret"} {
		if err := (dist.Release{Version: "1.2.3", BaseURL: base}).Check(t.TempDir()); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("the base URL %q gave %v", base, err)
		}
	}
}

func TestPlatformsAreChosenByName(t *testing.T) {
	t.Parallel()
	for list, want := range map[string][]dist.Platform{
		"":                                     dist.Platforms,
		"linux/arm64,darwin/amd64 linux/arm64": {{OS: "linux", Arch: "arm64"}, {OS: "darwin", Arch: "amd64"}},
		"linux/amd64 windows/amd64":            nil,
	} {
		if got, err := dist.ParsePlatforms(list); !reflect.DeepEqual(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q gave %v, %v", list, got, err)
		}
	}
}
