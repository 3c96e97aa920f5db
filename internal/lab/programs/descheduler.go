package programs

import (
	"context"
	_ "embed" // for the pinned module
	"io"
)

// DeschedulerVersion is the release that descheduler.mod requires.
const DeschedulerVersion = "v0.36.0"

var (
	//go:embed descheduler.mod
	deschedulerMod []byte
	//go:embed descheduler.sum
	deschedulerSum []byte
)

// Descheduler returns the path of the descheduler, which the first call builds. Only the benchmark needs it.
func Descheduler(ctx context.Context, progress io.Writer) (string, error) {
	const name Name = "descheduler"
	c, err := userCache(progress)
	if err != nil {
		return "", err
	}
	dir, err := c.fetch(ctx, module{
		prefix: "descheduler-" + DeschedulerVersion, title: "the descheduler " + DeschedulerVersion, cpuMinutes: 10,
		mod: deschedulerMod, sum: deschedulerSum, linkerFlags: "-s -w",
		mainPackage: func(Name) string { return "sigs.k8s.io/descheduler/cmd/descheduler" },
	}.origin(), []Name{name})
	return dir.Path(name), err
}
