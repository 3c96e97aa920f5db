package repair

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"suture.dev/suture/internal/core/field"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/saved"
)

// Amend makes a Patch in one write, with the state that it is to save, and gives the object's version afterwards.
// So it needs no intent: the object itself says what was done, and how to undo it.
func (api API) Amend(ctx context.Context, a model.Action) (version string, err error) {
	if a.Edit.Save != nil {
		if a.Edit, err = api.withSavedState(ctx, a); err != nil {
			return "", err
		}
	}
	_, after, err := api.patch(ctx, a)
	return (&unstructured.Unstructured{Object: after}).GetResourceVersion(), err
}

func (api API) withSavedState(ctx context.Context, a model.Action) (_ *model.Edit, err error) {
	edit, state := *a.Edit, *a.Edit.Save
	if len(edit.Changes) == 0 { // each field must still be as the state says, and stays so
		for _, c := range state.Changes {
			if c.From = c.To; c.To != field.Empty {
				edit.Changes = append(edit.Changes, c)
			}
		}
		return keeping(edit, state)
	}
	// The dry run saves a state too, as admission lets nothing go to sleep without one.
	a.DryRun, state.Changes = true, edit.Changes
	if a.Edit, err = keeping(edit, state); err != nil {
		return nil, err
	}
	before, after, err := api.patch(ctx, a)
	if err != nil {
		return nil, err
	}
	if state.Changes, err = saved.Foreseen(before, after, edit.Changes); err != nil {
		return nil, &Refusal{model.ReasonPatchFailed, err.Error()}
	}
	return keeping(edit, state)
}

// keeping gives an edit that also writes a saved state.
func keeping(edit model.Edit, state model.Saved) (*model.Edit, error) {
	keep, err := saved.Keep(state)
	if err != nil {
		return nil, &Refusal{model.ReasonPatchFailed, err.Error()}
	}
	edit.Changes = append(slices.Clip(edit.Changes), keep)
	return &edit, nil
}
