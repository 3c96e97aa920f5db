// Package bench measures Suture beside what people would otherwise run. Each part starts a lab cluster of its own, and
// saves what it finds as it goes. Package results has the arithmetic, and package page writes the manual's page.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"suture.dev/suture/internal/lab/bench/page"
	"suture.dev/suture/internal/lab/bench/results"
)

// Parts names the parts, in the order in which they run.
var Parts = []string{"evaluation", "storm", "fleet", "growth", "faults"}

// DefaultTrials fill about an hour of each lane of the faults.
var DefaultTrials = map[string]int{
	string(results.Dependency): 6, string(results.WedgedPod): 5, string(results.BrokenNode): 3, string(results.UnpluggedNode): 3, stormTrials: 3,
}

// Options say what to measure.
type Options struct {
	// Program is the path of suture.
	Program string
	// Docs is the directory of the page, under which the results are kept.
	Docs  string
	Parts []string
	// Note is stored with the results.
	Note string
	Seed uint32
	// Trials overrides some of DefaultTrials.
	Trials map[string]int
	// Limit is how long a contender has to recover, and Hopeless how long a hopeless workload is watched.
	Limit, Hopeless time.Duration
	// A dependency is down for between MinOutage and MaxOutage.
	MinOutage, MaxOutage time.Duration
	// A fleet is left alone for WarmUp, and then measured for Rest.
	WarmUp, Rest time.Duration
	// Scale is how many times larger the cluster of the part growth is.
	Scale int
	// Keep has the part fleet or growth fill its cluster and wait, and not measure.
	Keep     bool
	Progress io.Writer
}

type bench struct {
	Options

	// mu guards results, and the files that are written from them.
	mu      sync.Mutex
	results results.Results
}

// Run runs the parts. The results of other parts are kept.
func (o Options) Run(ctx context.Context) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	b := &bench{Options: o}
	if b.results, err = results.Read(page.ResultsPath(o.Docs)); err != nil {
		return err
	}
	parts := map[string]func(context.Context, *conditions) error{
		"evaluation": b.evaluation, "fleet": b.fleet, "storm": b.storm, "growth": b.growth, "faults": b.faults,
	}
	for _, name := range Parts {
		if !slices.Contains(o.Parts, name) {
			continue
		}
		b.say("Part %s", name)
		switch err := b.underConditions(ctx, parts[name]); {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("the part %s was interrupted; any trial that had ended is kept", name)
		case err != nil:
			return fmt.Errorf("the part %s: %w", name, err)
		}
	}
	return nil
}

func (o Options) check() error {
	for _, name := range o.Parts {
		if !slices.Contains(Parts, name) {
			return fmt.Errorf("%q is no part: choose from %s", name, strings.Join(Parts, ", "))
		}
	}
	for name, count := range o.Trials {
		if _, known := DefaultTrials[name]; !known || count < 0 {
			return fmt.Errorf("cannot run %d trials of %q: give zero or more of %s", count, name, strings.Join(slices.Sorted(maps.Keys(DefaultTrials)), ", "))
		}
	}
	switch {
	case o.Limit <= 0 || o.Rest < sampleEvery || o.WarmUp < 0 || o.Hopeless < 0:
		return fmt.Errorf("the limit must be above zero, the rest at least %v, and no length negative", sampleEvery)
	case o.MinOutage < shortestOutage || o.MaxOutage < o.MinOutage:
		return fmt.Errorf("the shortest outage must be at least %v, and the longest no shorter", shortestOutage)
	case o.Scale < 2:
		return errors.New("the scale must be 2 or more")
	case o.Keep && !slices.Equal(o.Parts, []string{"fleet"}) && !slices.Equal(o.Parts, []string{"growth"}):
		return errors.New("to keep a cluster, choose one part: fleet or growth")
	default:
		return nil
	}
}

func (o Options) trials(name string) int {
	if count, given := o.Trials[name]; given {
		return count
	}
	return DefaultTrials[name]
}

// save changes the results, and writes them and the page.
func (b *bench) save(change func(*results.Results)) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.results)
	if err := b.results.Write(page.ResultsPath(b.Docs)); err != nil {
		return err
	}
	return page.Write(b.Docs, b.results)
}

// say reports progress. A line that cannot be shown is no reason to give up.
func (b *bench) say(format string, args ...any) {
	_, _ = fmt.Fprintf(b.Progress, "%s %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}
