package main

import (
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"suture.dev/suture/internal/lab/bench"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure Suture beside its peers, and write docs/performance.md",
		Long:  "Measure Suture beside its peers, and write docs/performance.md. Run it in the checkout, on Linux. The part faults needs root.",
		Args:  cobra.NoArgs,
	}
	var o bench.Options
	program, flags := sutureFlag(cmd), cmd.Flags()
	flags.StringSliceVar(&o.Parts, "parts", bench.Parts, "the parts to run; the results of the others are kept")
	flags.StringVar(&o.Docs, "docs", "docs", "the `directory` of the page and its results")
	flags.StringVar(&o.Note, "note", "", "a sentence to show with the results, such as what else the machine is doing")
	flags.Uint32Var(&o.Seed, "seed", 0, "what the lengths of outages are drawn from (default a random one)")
	flags.StringToIntVar(&o.Trials, "trials", bench.DefaultTrials, "how many trials each fault has")
	flags.DurationVar(&o.Limit, "limit", 10*time.Minute, "how long a contender has to recover")
	flags.DurationVar(&o.Hopeless, "hopeless", time.Hour, "how long the hopeless workloads are watched")
	flags.DurationVar(&o.MinOutage, "min-outage", 2*time.Minute, "the shortest outage of a dependency")
	flags.DurationVar(&o.MaxOutage, "max-outage", 7*time.Minute, "the longest")
	flags.DurationVar(&o.WarmUp, "warm-up", 2*time.Minute, "how long a fleet is left alone before it is measured")
	flags.DurationVar(&o.Rest, "rest", 3*time.Minute, "how long it is measured")
	flags.IntVar(&o.Scale, "scale", 10, "how many times larger the cluster of the part growth is")
	flags.BoolVar(&o.Keep, "keep", false, "fill the cluster of the part fleet or growth, and keep it up with no replica until Ctrl-C")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if o.Program, err = program(); err != nil {
			return err
		}
		if o.Seed == 0 {
			o.Seed = rand.Uint32()
		}
		o.Progress = cmd.ErrOrStderr()
		return o.Run(cmd.Context())
	}
	return cmd
}
