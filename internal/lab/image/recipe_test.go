package image

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMissingPartNamesItsPackage(t *testing.T) {
	wanted := "apt-get install postgresql"
	if _, err := os.Stat(busybox.Path); err != nil {
		wanted = "apt-get install busybox-static"
	}
	_, err := Recipe{Name: "lab.test/db:1", Parts: []Part{{filepath.Join(t.TempDir(), "postgres"), "postgresql"}}}.Archive(t.Context())
	if err == nil || !strings.Contains(err.Error(), wanted) {
		t.Errorf("got %v, want the advice %q", err, wanted)
	}
}
