package evaluate

import (
	"cmp"
	"context"

	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/pulse/window"
)

// Sleep is what carries out its part of a Plan. It shares nothing with healing, so that it can keep no repair waiting.
type Sleep struct {
	// Moves and Writes are apart, so that no flood of statuses keeps a wake waiting.
	Moves, Writes Crew
	Recorder      SleepRecorder
	Move          func(context.Context, []model.Move, window.Window) error
	Tell          func(model.SleepNews)
}

// SleepRecorder writes SleepRecords, and the statuses of SleepInfos.
type SleepRecorder interface {
	WriteSleepRecord(context.Context, model.SleepDecision) error
	WriteSleepStatus(context.Context, model.SleepStanding) error
}

// tend starts one errand for all that is to be done in a dormitory.
func (l *Loop) tend(term context.Context, d model.SleepDecision, w window.Window) {
	if d.Empty() {
		return
	}
	crew, errand := l.Sleep.Writes, model.Errand{Starts: len(d.Moves) > 0}
	if errand.Starts {
		crew = l.Sleep.Moves
	}
	l.errands.start(crew, d.Dormitory.Subject, errand, func() {
		moved := l.Sleep.Move(term, d.Moves, w)
		l.settle(d.Dormitory.Subject, cmp.Or(l.recordSleep(term, d), moved))
	})
}

func (l *Loop) recordSleep(term context.Context, d model.SleepDecision) error {
	var all writes
	store := func(news []model.SleepNews, write func(context.Context) error) {
		if all.try(term, write) {
			for _, one := range news {
				l.Sleep.Tell(one)
			}
		}
	}
	if d.Record != nil || d.RemoveRecord {
		store(d.News, func(ctx context.Context) error { return l.Sleep.Recorder.WriteSleepRecord(ctx, d) })
	}
	for _, s := range d.Standings {
		if s.Changed {
			store(s.News, func(ctx context.Context) error { return l.Sleep.Recorder.WriteSleepStatus(ctx, s) })
		}
	}
	return all.failure
}
