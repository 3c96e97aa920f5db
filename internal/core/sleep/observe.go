package sleep

import (
	"slices"
	"strconv"

	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
)

// Observe works out, once for all evaluations, what sleep and waking would do to an object. Its Document is then of use only
// to a take-over, and is dropped unless that is under way or may come. It comes in Lulled if sleep was the last to set its built-in field.
func Observe(s *model.Sleeper, annotations map[string]string, asked model.SleepInquiry) {
	s.Digest, s.Effects = digest(s.String()), map[string]model.Effect{}
	atRest := false
	if _, has := builtIns[s.Kind]; has {
		s.Effects[builtIn] = effectOf(s.Kind, s.Document, builtIn)
		atRest = len(s.Effects[builtIn].Changes) == 0
	}
	for _, p := range asked.Patches {
		switch {
		case p.Target != targetOfSleeper(s) || p.Patch == builtIn:
		case atRest: // a patch that leaves one replica is not meant to start one
			s.Effects[p.Patch] = model.Effect{}
		default:
			s.Effects[p.Patch] = effectOf(s.Kind, s.Document, p.Patch)
		}
	}
	if text, has := annotations[v1alpha1.SavedAnnotation]; has {
		readSaved(s, text)
	}
	if s.Lulled = s.Lulled && atRest && !s.Owned; marked(s) || (s.Listed && !asked.Whole) || (!s.Listed && !atRest) {
		s.Document = nil
	}
}

func readSaved(s *model.Sleeper, text string) {
	switch state, err := saved.Decode(text); {
	case s.Owned && (err != nil || state.Kind != s.Kind): // its controller has copied its own annotations
	case err != nil:
		s.Annotation, s.Unreadable = text, err.Error()
	case state.Kind != s.Kind:
		s.Annotation, s.Unreadable = text, "it was saved for another kind of object"
	case !state.Patched && !builtInCouldSave(s.Kind, state.Changes):
		s.Annotation, s.Unreadable = text, "it has a field or a value that Suture would not have saved"
	default:
		known := *state
		if !s.Listed {
			known.Changes = slices.DeleteFunc(slices.Clone(known.Changes), func(c v1alpha1.Change) bool {
				return c.Path != builtIns[s.Kind].Path || len(c.From) > len("2147483647")
			})
		}
		s.Annotation, s.Saved, s.Restore = text, state, saved.Restore(s.Document, &known)
	}
}

func marked(s *model.Sleeper) bool { return s.Saved != nil || s.Unreadable != "" }

// inSight is false of an object that a patch put to sleep, until it has been listed whole.
func inSight(s *model.Sleeper) bool { return s.Listed || s.Saved == nil || !s.Saved.Patched }

// asleep is false once others have changed all that sleep did.
func asleep(s *model.Sleeper) bool { return s.Saved != nil && (len(s.Restore) > 0 || !inSight(s)) }

// Spared is what an object would be requesting if it were awake.
func Spared(s *model.Sleeper) model.Saving {
	for _, c := range s.Restore {
		now, _ := strconv.ParseInt(c.From, 10, 32)
		awake, _ := strconv.ParseInt(c.To, 10, 32)
		if n := awake - now; c.Path == replicasPath && n > 0 {
			times := func(each int64) int64 { return int64(max(0, min(float64(n)*float64(each), 1<<44))) } // so that no sum overflows
			return model.Saving{Replicas: n, MilliCPU: times(s.Pod.MilliCPU), MemoryBytes: times(s.Pod.MemoryBytes)}
		}
	}
	return model.Saving{}
}
