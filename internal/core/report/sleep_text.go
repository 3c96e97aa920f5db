package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/duration"

	"suture.dev/suture/internal/core/model"
)

// Text gives the answer, a table of the SleepInfos, what there is to say of each, and then a table of what is asleep.
func (s SleepStatus) Text() string {
	p := newPage(s.Header)
	p.row(s.summary())
	if len(s.SleepInfos) > 0 {
		p.row()
		p.row("NAMESPACE", "SLEEPINFO", "STATE", "SELECTED", "ASLEEP", "NEXT", "REASON")
	}
	for _, i := range s.SleepInfos {
		next, reason := "-", cmp.Or(i.Reason, "-")
		if len(i.Next) > 0 {
			next = fmt.Sprintf("%s %s (%s)", i.Next[0].verb(), p.ahead(i.Next[0].At), i.Next[0].At.In(i.zone).Format(dayLayout+" 15:04 MST"))
		}
		if i.Unserved != "" && i.Reason == "" {
			reason = "not served"
		}
		p.row(i.Namespace, i.Name, string(i.State), strconv.Itoa(i.Selected), strconv.Itoa(i.Asleep), next, reason)
	}
	for _, i := range s.SleepInfos {
		p.sleepInfo(i)
	}
	p.sleepers(s.Sleepers)
	return p.finish(s.Header)
}

func (s SleepStatus) summary() string {
	text := model.Counted(len(s.Sleepers), "object is", "objects are") + " asleep"
	if len(s.Sleepers) == 0 {
		text = "Nothing is asleep"
	}
	if s.Saving.Replicas > 0 {
		text += ", which saves " + s.Saving.text()
	}
	needy := len(slices.DeleteFunc(slices.Clone(s.SleepInfos), func(i SleepInfo) bool { return !i.NeedsPerson }))
	switch {
	case s.NoCRD:
		return text + ". Sleep is off: the cluster has no CRD for SleepInfo."
	case len(s.SleepInfos) == 0:
		return text + ". There is no SleepInfo."
	case needy > 0:
		return fmt.Sprintf("%s. %s a person.", text, model.Counted(needy, "SleepInfo needs", "SleepInfos need"))
	default:
		return text + "."
	}
}

func (s Saving) text() string {
	var requests []string
	if s.MilliCPU > 0 {
		requests = append(requests, strconv.FormatFloat(float64(s.MilliCPU)/1000, 'f', -1, 64)+" CPU")
	}
	if s.MemoryBytes > 0 {
		requests = append(requests, resource.NewQuantity((s.MemoryBytes+1<<20-1)>>20<<20, resource.BinarySI).String()+" of memory")
	}
	return strings.TrimSuffix(model.Counted(int(s.Replicas), "replica", "replicas")+" with requests of "+strings.Join(requests, " and "), " with requests of ")
}

// sleepInfo adds what the table has no room for, if there is any.
func (p *page) sleepInfo(i SleepInfo) {
	if i.Unserved == "" && !i.Paused && i.AwakeUntil.IsZero() && len(i.Notes) == 0 && i.Role == "" {
		return
	}
	p.row()
	p.row(i.title())
	if i.Unserved != "" {
		p.row("", "Not served", i.Unserved+" To mend that: suture doctor")
	}
	p.exceptions(i.Schedule)
	p.list("Note", each(i.Notes, Note.text))
	if i.Role != "" {
		p.row("", "Role", "To grant what is missing, give this to kubectl apply -f -")
		p.row()
		p.manifest(i.Role)
	}
}

// manifest keeps the indentation of each line, and nothing else that model.Line would change.
func (p *page) manifest(text string) {
	for line := range strings.Lines(text) {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		_, _ = fmt.Fprintln(p.table, line[:indent]+model.Line(line)) // a strings.Builder cannot fail
	}
}

func (p *page) sleepers(sleepers []Sleeper) {
	if len(sleepers) == 0 {
		return
	}
	p.row()
	p.row("NAMESPACE", "ASLEEP", "WAKES TO", "FOR", "SLEEPINFO")
	var stuck []string
	for _, s := range sleepers {
		by, since := cmp.Or(s.SleepInfo, "-"), "-"
		if s.Orphaned {
			by += ", which is gone"
		}
		if !s.Since.IsZero() {
			since = duration.HumanDuration(max(0, p.now.Sub(s.Since)))
		}
		if p.row(s.Namespace, s.subject().Short(), s.wakesTo(), since, by); s.Stuck != "" {
			stuck = append(stuck, fmt.Sprintf("%s does not wake: %s", s.subject(), s.Stuck))
		}
	}
	for i, line := range firstOf(stuck) {
		if i == 0 {
			p.row()
		}
		p.row(line)
	}
}

func (s Sleeper) wakesTo() string {
	switch {
	case len(s.Fields) == 0:
		return "unknown"
	case s.Replicas != nil && len(s.Fields) == 1:
		return model.Counted(int(*s.Replicas), "replica", "replicas")
	case s.Replicas != nil:
		return model.Counted(int(*s.Replicas), "replica", "replicas") + ", and " + model.Counted(len(s.Fields)-1, "field", "fields") + " as before"
	case s.Kind == string(model.KindCronJob) && slices.Equal(s.Fields, []string{"/spec/suspend"}):
		return "its schedule"
	default:
		return model.Counted(len(s.Fields), "field", "fields") + " as before"
	}
}
