package compat

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// facts are lines of the form "subject: claim". Most claims are offers, which must stay as they are. One that begins
// with "limit" says what the subject refuses: a limit may be eased or lifted, but an old subject may not gain one.
type facts []string

const limit, lifted = "limit ", "lifted "

func (f *facts) add(subject, format string, args ...any) {
	*f = append(*f, subject+": "+fmt.Sprintf(format, args...))
}

func (f facts) bySubject() map[string][]string {
	claims := map[string][]string{}
	for _, line := range f {
		subject, claim, _ := strings.Cut(line, ": ")
		claims[subject] = append(claims[subject], claim)
	}
	return claims
}

// brokenBy says how the present facts go back on the released ones.
func (f facts) brokenBy(present facts) (breaks []string) {
	now := present.bySubject()
	for subject, was := range f.bySubject() {
		for _, claim := range was {
			if isOffer(claim) && !slices.Contains(now[subject], claim) {
				breaks = append(breaks, fmt.Sprintf("no longer so: %s: %s%s", subject, claim, inItsPlace(was, now[subject])))
			}
		}
		for _, claim := range now[subject] {
			if rule, is := strings.CutPrefix(claim, limit); is && !within(rule, was) {
				breaks = append(breaks, fmt.Sprintf("new or tighter: %s: %s", subject, claim))
			}
		}
	}
	slices.Sort(breaks)
	return breaks
}

// with adds the present facts, and a line for each limit that has been lifted, so that it cannot come back.
func (f facts) with(present facts) facts {
	all, now := slices.Concat(f, present), present.bySubject()
	for subject, was := range f.bySubject() {
		for _, rule := range after(limit, was) {
			if !slices.ContainsFunc(after(limit, now[subject]), alike(rule)) {
				all.add(subject, "%s", lifted+rule)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func isOffer(claim string) bool {
	return !strings.HasPrefix(claim, limit) && !strings.HasPrefix(claim, lifted)
}

func inItsPlace(was, now []string) string {
	novel := slices.DeleteFunc(slices.Clone(now), func(claim string) bool { return !isOffer(claim) || slices.Contains(was, claim) })
	if len(novel) == 0 {
		return ""
	}
	return " (now: " + strings.Join(novel, "; ") + ")"
}

func after(prefix string, claims []string) (rules []string) {
	for _, claim := range claims {
		if rule, is := strings.CutPrefix(claim, prefix); is {
			rules = append(rules, rule)
		}
	}
	return rules
}

// within is true of a rule that refuses nothing which any release has let through.
func within(rule string, was []string) bool {
	earlier := slices.DeleteFunc(after(limit, was), func(old string) bool { return !alike(rule)(old) })
	return len(earlier) > 0 && !slices.ContainsFunc(after(lifted, was), alike(rule)) &&
		!slices.ContainsFunc(earlier, func(old string) bool { return tighter(rule, old) })
}

// alike finds the same rule or, for a bound or an enum, the same with another value.
func alike(rule string) func(string) bool {
	keyword, _, _ := strings.Cut(rule, " ")
	graded := keyword == "enum" || strings.HasPrefix(keyword, "max") || strings.HasPrefix(keyword, "min")
	return func(other string) bool { return other == rule || (graded && strings.HasPrefix(other, keyword+" ")) }
}

// tighter compares two rules that are alike.
func tighter(rule, old string) bool {
	keyword, value, _ := strings.Cut(rule, " ")
	before := strings.TrimPrefix(old, keyword+" ")
	switch {
	case keyword == "enum":
		return slices.ContainsFunc(strings.Split(before, " | "), func(v string) bool { return !slices.Contains(strings.Split(value, " | "), v) })
	case strings.HasPrefix(keyword, "max"):
		return must(strconv.ParseFloat(value, 64)) < must(strconv.ParseFloat(before, 64))
	case strings.HasPrefix(keyword, "min"):
		return must(strconv.ParseFloat(value, 64)) > must(strconv.ParseFloat(before, 64))
	default:
		return false
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
