package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"suture.dev/suture/internal/lab/bench/results"
)

var english = message.NewPrinter(language.English)

func nameOf(who results.Contender) string {
	return map[results.Contender]string{
		results.Plain: "Plain Kubernetes", results.Descheduler: "Descheduler", results.Script: "Script", results.Suture: "Suture",
	}[who]
}

func titleOf(fault results.Fault) string {
	return map[results.Fault]string{
		results.Dependency: "Dependency", results.WedgedPod: "Wedged pod", results.BrokenNode: "Broken node",
		results.UnpluggedNode: "Unplugged node", results.NeverStarts: "Never starts", results.KeepsDying: "Keeps dying",
	}[fault]
}

func number(n int) string { return english.Sprint(n) }

// figure has a decimal only where that is one of its first three digits.
func figure(x float64) string {
	if x >= 100 {
		return english.Sprintf("%.0f", x)
	}
	return english.Sprintf("%.1f", x)
}

// spread gives the mean, and the range if there is one.
func spread(s results.Spread) string {
	if figure(s.Min) == figure(s.Max) {
		return figure(s.Mean)
	}
	return fmt.Sprintf("%s (%s to %s)", figure(s.Mean), figure(s.Min), figure(s.Max))
}

func describe(run results.Run) string {
	with := "Suture `" + run.Suture + "`"
	if run.Kubernetes != "" {
		with += ", Kubernetes " + run.Kubernetes
	}
	if run.Descheduler != "" {
		with += ", the descheduler " + run.Descheduler
	}
	if run.Seed != 0 {
		with += fmt.Sprint(", seed ", run.Seed)
	}
	text := fmt.Sprintf("Run on %s: %s; %d cores of %s, at a load of %s. ", run.Date, with, run.Cores, run.Platform, spread(run.Load))
	if run.Unfinished > 0 {
		text += fmt.Sprintf("**%d of its trials did not finish, and no figure counts them.** ", run.Unfinished)
	}
	return strings.TrimSpace(text + run.Note)
}

func listWrites(writes results.Writes) string {
	if len(writes) == 0 {
		return "none"
	}
	var items []string
	for _, resource := range slices.Sorted(maps.Keys(writes)) {
		items = append(items, fmt.Sprintf("%s to `%s`", number(writes[resource]), resource))
	}
	return strings.Join(items, ", ")
}
