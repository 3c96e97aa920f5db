package story

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"slices"
)

// repeated serves a -count above 1 by running the test program anew for each round, and is true if it has. Stories leave
// namespaces, nodes and variables behind, so a round needs a cluster and a process of its own.
func repeated() bool {
	flag.Parse()
	count := testFlag[uint]("count")
	if count < 2 {
		return false
	}
	self, err := os.Executable()
	exitOn(err)
	flags := slices.DeleteFunc(slices.Clone(os.Args[1:len(os.Args)-flag.NArg()]), func(arg string) bool { return arg == "--" })
	var failures error
	for round := range count {
		cmd := exec.CommandContext(context.Background(), self, slices.Concat(flags, []string{"-test.count=1"}, flag.Args())...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			if failures = errors.Join(failures, fmt.Errorf("round %d of %d: %w", round+1, count, err)); testFlag[bool]("failfast") {
				break
			}
		}
	}
	exitOn(failures)
	return true
}

func testFlag[T any](name string) T { return flag.Lookup("test." + name).Value.(flag.Getter).Get().(T) }
