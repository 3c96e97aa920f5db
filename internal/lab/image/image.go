// Package image defines the one container image that lab nodes start with: a few busybox commands,
// and a small application that fails on demand. A Recipe makes another, of the host's programs.
package image

import (
	_ "embed" // for the application
	"path"
	"slices"
)

const (
	// Name is the image's reference. No registry serves it.
	Name = "lab.test/busybox:1"
	// Serve is the command that runs the application.
	Serve = "serve"
	// Port is where the application listens, unless its argument gives another port.
	Port = 8080
	// ReadyPath is the URL path that answers 200 while the application is well.
	ReadyPath = "/ready"
	// FaultMount is where the application looks for its workload's fault directory.
	FaultMount = "/faults"
	// WorkloadsMount is where it looks for those of its dependencies, by namespace and name.
	WorkloadsMount = "/workloads"
	// UIDVariable is the environment variable that tells the application its pod's UID.
	UIDVariable = "POD_UID"
)

//go:embed serve.sh
var serveScript []byte

// applets is a fixed list, so that simulated nodes know which commands exist.
var applets = []string{
	"cat", "date", "dd", "echo", "env", "false", "grep", "head", "hostname", "httpd", "ip", "kill", "ls",
	"mkdir", "nc", "ps", "rm", "sh", "sleep", "tail", "test", "timeout", "touch", "true", "wget", "yes",
}

// Has reports whether the image has a command, given by its name or its path.
func Has(command string) bool {
	dir, name := path.Split(command)
	return (dir == "" || dir == "/bin/") && (name == Serve || slices.Contains(applets, name))
}
