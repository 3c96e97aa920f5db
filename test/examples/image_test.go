//go:build e2e

package examples_test

import (
	"os"
	"os/exec"
	"path/filepath"

	"suture.dev/suture/internal/lab/image"
	"suture.dev/suture/test/story"
)

// labImage stands in for every image that an example or a workload names.
const labImage = "lab.test/examples:1"

// postgresHome is that of Debian's package, or one that is missing, for the Recipe to say so.
var postgresHome = func() string {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is sound
	if len(found) == 0 {
		return "/usr/lib/postgresql/15"
	}
	return filepath.Dir(filepath.Dir(found[len(found)-1]))
}()

func loadImage(s *story.Story) {
	shop := filepath.Join(s.T.TempDir(), "shop")
	// The race detector would multiply the memory that a story counts on.
	if out, err := exec.CommandContext(s.T.Context(), "go", "build", "-race=false", "-o", shop, "./shop").CombinedOutput(); err != nil {
		s.T.Fatalf("building the shop: %v\n%s", err, out)
	}
	recipe := image.Recipe{
		Name: labImage, Programs: []string{shop, s.Cluster.Kubectl()}, Path: []string{"/usr/bin", postgresHome + "/bin"},
		Parts: []image.Part{
			{Path: postgresHome + "/bin", Package: "postgresql"},
			{Path: "/usr/share/postgresql/" + filepath.Base(postgresHome), Package: "postgresql"},
			{Path: "/usr/share/zoneinfo/UTC", Package: "tzdata"},
			{Path: "/usr/bin/openssl", Package: "openssl"},
		},
		Texts: map[string]string{
			"/etc/passwd":              "root:x:0:0::/:/bin/sh\npostgres:x:999:999::/tmp:/bin/sh\n",
			"/usr/lib/ssl/openssl.cnf": "[req]\ndistinguished_name = name\n[name]\n",
		},
	}
	for _, module := range []string{"dict_snowball", "libpqwalreceiver", "plpgsql"} { // the whole directory would bring LLVM
		recipe.Parts = append(recipe.Parts, image.Part{Path: postgresHome + "/lib/" + module + ".so", Package: "postgresql"})
	}
	archive, err := recipe.Archive(s.Context())
	s.Must(err)
	s.Must(os.WriteFile(shop+".tar", archive, 0o600))
	s.Must(s.LoadImage(s.Context(), shop+".tar"))
}
