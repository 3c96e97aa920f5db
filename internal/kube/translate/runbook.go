package translate

import (
	"suture.dev/suture/api/v1alpha1"
	"suture.dev/suture/internal/core/model"
	"suture.dev/suture/internal/core/runbook"
	"suture.dev/suture/internal/kube"
)

// Runbook reads a Runbook, and checks it once for all evaluations.
func Runbook(b *v1alpha1.Runbook) model.Runbook {
	book := model.Runbook{
		Ref: ref(kube.Runbooks.GroupVersionKind, b), Version: b.ResourceVersion, Generation: b.Generation, Labels: b.Labels, Spec: new(b.Spec), Status: b.Status,
	}
	if err := runbook.Check(book.Spec); err != nil {
		book.Invalid = model.Line(err.Error())
	}
	return book
}

// Run reads a RunbookRun.
func Run(r *v1alpha1.RunbookRun) model.Run {
	return model.Run{
		Ref: ref(kube.Runs.GroupVersionKind, r), Version: r.ResourceVersion, Generation: r.Generation, Created: r.CreationTimestamp.UTC(), Spec: r.Spec, Status: r.Status,
	}
}
