package bench

import (
	"context"
	"fmt"
	"os/exec"

	"suture.dev/suture/internal/lab/bench/results"
)

// evaluation runs a benchmark of the checkout that it is called in.
func (b *bench) evaluation(ctx context.Context, c *conditions) error {
	cmd := exec.CommandContext(ctx, "go", "test", "-run=^$", "-bench=^BenchmarkEvaluation$", "-count=3", "-timeout=30m", "suture.dev/suture/internal/evaluate")
	output, err := cmd.CombinedOutput()
	var cases []results.Case
	if err == nil {
		cases, err = results.ParseCases(string(output))
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return b.save(func(r *results.Results) { r.Evaluation = &results.Evaluation{Run: c.soFar(), Cases: cases} })
}
