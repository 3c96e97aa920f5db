package results

import (
	"cmp"
	"slices"
)

// Contender is one way to look after a cluster.
type Contender string

// The contenders.
const (
	Plain       Contender = "plain"
	Descheduler Contender = "descheduler"
	Script      Contender = "script"
	Suture      Contender = "suture"
)

// Contenders lists them in the order in which they are shown.
var Contenders = []Contender{Plain, Descheduler, Script, Suture}

// Fault is a kind of trial.
type Fault string

// The faults.
const (
	Dependency    Fault = "dependency"
	WedgedPod     Fault = "wedged-pod"
	BrokenNode    Fault = "broken-node"
	UnpluggedNode Fault = "unplugged-node"
	NeverStarts   Fault = "never-starts"
	KeepsDying    Fault = "keeps-dying"
)

// Curable lists the faults from which a workload can recover, and Hopeless the others.
var (
	Curable  = []Fault{Dependency, WedgedPod, BrokenNode, UnpluggedNode}
	Hopeless = []Fault{NeverStarts, KeepsDying}
)

// Faults is how the contenders fared side by side, on real nodes.
type Faults struct {
	Run Run `json:"run"`
	// LimitSeconds is how long each had to recover.
	LimitSeconds float64 `json:"limitSeconds"`
	Trials       []Trial `json:"trials"`
}

// Trial is one fault, which struck every contender at once.
type Trial struct {
	Fault  Fault `json:"fault"`
	Number int   `json:"number"`
	// Seconds is how long a dependency was down, or a hopeless workload was watched.
	Seconds  float64               `json:"seconds,omitempty"`
	Outcomes map[Contender]Outcome `json:"outcomes"`
}

// Outcome is how one contender fared in one trial.
type Outcome struct {
	Healed bool `json:"healed,omitempty"`
	// Seconds is the time to recover, which is the limit if it did not.
	Seconds float64 `json:"seconds,omitempty"`
	// Removals counts its evictions and deletions of pods. Of those, Fruitless cured nothing, and Early came while the
	// dependency was down.
	Removals  int `json:"removals,omitempty"`
	Fruitless int `json:"fruitless,omitempty"`
	Early     int `json:"early,omitempty"`
}

// Fate is what became of one workload's pods in a trial.
type Fate struct {
	// Struck is how many the fault struck, and Removed how many the contender evicted or deleted.
	Struck, Removed int
	// Renewed is how many were made after the fault, and were steadily Ready at the end.
	Renewed int
}

// Fruitless counts the removals that cured nothing. A removal has the credit for any new pod that ends up well,
// whatever made it so, but a pod that was struck can be cured only once.
func (f Fate) Fruitless() int { return f.Removed - min(f.Removed, f.Struck, f.Renewed) }

// Put adds a trial, in place of an earlier account of the same one.
func (f *Faults) Put(trial Trial) {
	at, found := slices.BinarySearchFunc(f.Trials, trial, func(a, b Trial) int {
		return cmp.Or(cmp.Compare(a.Fault, b.Fault), cmp.Compare(a.Number, b.Number))
	})
	if found {
		f.Trials[at] = trial
		return
	}
	f.Trials = slices.Insert(f.Trials, at, trial)
}

// Of gives the trials of some faults.
func (f *Faults) Of(faults ...Fault) []Trial {
	return slices.DeleteFunc(slices.Clone(f.Trials), func(t Trial) bool { return !slices.Contains(faults, t.Fault) })
}

// Has reports whether each of some faults has had a trial.
func (f *Faults) Has(faults ...Fault) bool {
	return !slices.ContainsFunc(faults, func(fault Fault) bool { return len(f.Of(fault)) == 0 })
}

// Tally sums up a contender's outcomes.
type Tally struct {
	Seconds                            Spread
	Healed, Removals, Fruitless, Early int
}

// TallyOf sums up how a contender fared in some trials.
func TallyOf(who Contender, trials []Trial) (t Tally) {
	var seconds []float64
	for _, trial := range trials {
		o := trial.Outcomes[who]
		seconds = append(seconds, o.Seconds)
		t.Removals, t.Fruitless, t.Early = t.Removals+o.Removals, t.Fruitless+o.Fruitless, t.Early+o.Early
		if o.Healed {
			t.Healed++
		}
	}
	t.Seconds = SpreadOf(seconds)
	return t
}

// MeanRecovery is the mean time to recover. Each curable fault has the same weight, however many trials it had.
func (f *Faults) MeanRecovery(who Contender) float64 {
	var means []float64
	for _, fault := range Curable {
		means = append(means, TallyOf(who, f.Of(fault)).Seconds.Mean)
	}
	return SpreadOf(means).Mean
}

// Storm is how Suture fared when a dependency of many pods failed and returned, on simulated nodes.
type Storm struct {
	Run       Run          `json:"run"`
	Nodes     int          `json:"nodes"`
	Workloads int          `json:"workloads"`
	Pods      int          `json:"pods"`
	Trials    []StormTrial `json:"trials"`
}

// StormTrial is one such outage.
type StormTrial struct {
	OutageSeconds float64 `json:"outageSeconds"`
	Outcome       Outcome `json:"outcome"`
	// Throttled counts the calls in the audit log, by anyone, that were answered with 429.
	Throttled int `json:"throttled"`
	// Writes are Suture's, from the failure until the end of the trial.
	Writes Writes `json:"writes"`
}
