package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"suture.dev/suture/internal/core/model"
)

// page builds text for a terminal. Every cell passes through model.Line, so that nothing from the
// cluster can move the cursor or break a table.
type page struct {
	text  strings.Builder
	table *tabwriter.Writer
	now   time.Time
}

func newPage(h Header) *page {
	p := &page{now: h.Time}
	p.table = tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	p.controlPlane(h.ControlPlane)
	return p
}

// row adds a line whose cells align with those of its neighbours.
func (p *page) row(cells ...string) {
	for i := range cells {
		cells[i] = model.Line(cells[i])
	}
	_, _ = fmt.Fprintln(p.table, strings.TrimRight(strings.Join(cells, "\t"), "\t")) // a strings.Builder cannot fail
}

func (p *page) linef(format string, args ...any) { p.row(fmt.Sprintf(format, args...)) }

// list adds a labelled list, with the label on its first line alone.
func (p *page) list(label string, items []string) {
	for _, item := range items {
		p.row("", label, item)
		label = ""
	}
}

func (p *page) finish(h Header) string {
	for i, unseen := range h.Unseen {
		if i == 0 {
			p.row()
		}
		p.linef("Not seen: %s.", unseen)
	}
	_ = p.table.Flush()
	return p.text.String()
}

// when gives a time both ways: "in 25s (14:02:10 UTC)".
func (p *page) when(t time.Time) string {
	layout, distance := time.TimeOnly+" MST", t.Sub(p.now)
	if distance.Abs() >= 12*time.Hour {
		layout = time.DateTime + " MST"
	}
	if distance <= 0 {
		return fmt.Sprintf("%s ago (%s)", model.Span(-distance), t.UTC().Format(layout))
	}
	return fmt.Sprintf("in %s (%s)", model.Span(distance), t.UTC().Format(layout))
}

func each[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}
