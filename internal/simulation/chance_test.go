package simulation

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

// The pods of a wide outage fail one by one, so that for a while many have steady siblings, and some nodes have more than their share.
func TestAWaveOfFailuresBlamesNoNode(t *testing.T) {
	t.Parallel()
	for seed := range max(1, *seeds/500) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, func(w *world) {
				dice, pods := rand.New(rand.NewPCG(seed, 1)), []*pod{}
				for _, a := range w.fleet(12, 36, 3) {
					if dice.IntN(3) > 0 {
						pods = append(pods, a.pods...)
					}
				}
				dice.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
				for i, p := range pods {
					if p.crashing = true; i%2 == 0 {
						w.pass(time.Second)
					}
				}
				w.pass(15 * time.Second)
				w.expectNoBlame()
			})
		})
	}
}
