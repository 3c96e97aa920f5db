package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// With the plugin package, the linker drops no unused code: the program grows by a third, and each replica maps it.
func TestTheProgramCannotLoadPlugins(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	if slices.Contains(strings.Fields(string(packages)), "plugin") {
		t.Error("something imports plugin; see: go list -deps -f '{{.ImportPath}} {{.Imports}}' ./cmd/suture")
	}
}
