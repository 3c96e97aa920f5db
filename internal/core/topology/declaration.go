package topology

import (
	"suture.dev/suture/internal/core/depend"
	"suture.dev/suture/internal/core/model"
)

// declarations are the workloads' depends-on annotations, kept so that a Snapshot looks only at those that may be wrong.
type declarations struct {
	// of has the workloads that declare each dependency.
	of map[depend.Digest][]*owner
	// doubtful have an entry that Suture cannot use, or have not been checked since that may have changed.
	doubtful map[*owner]bool
}

// replace takes nil for no template.
func (d *declarations) replace(o *owner, old, t *Template) {
	delete(d.doubtful, o)
	if old != nil {
		for _, need := range old.Declared.Needs {
			digest := depend.DigestOf(need)
			if d.of[digest] = without(d.of[digest], o); len(d.of[digest]) == 0 {
				delete(d.of, digest)
			}
		}
	}
	if t == nil || !o.watched() || len(t.Declared.Needs)+len(t.Declared.Problems) == 0 {
		return
	}
	d.doubtful[o] = true
	for _, need := range t.Declared.Needs {
		digest := depend.DigestOf(need)
		d.of[digest] = append(d.of[digest], o)
	}
}

func (d *declarations) doubt(dependency model.Subject) {
	for _, o := range d.of[depend.DigestOf(dependency)] {
		d.doubtful[o] = true
	}
}

func (d *declarations) doubtAll() {
	for _, declarers := range d.of {
		for _, o := range declarers {
			d.doubtful[o] = true
		}
	}
}

// misdeclared gives the workloads whose annotation has an entry that Suture cannot use.
func (v *survey) misdeclared() (subjects []model.Subject) {
	doubtful := v.declarations.doubtful
	if len(doubtful) > 0 {
		v.declarations.doubtful = map[*owner]bool{} // a map never shrinks, and at first this one has them all
	}
	for o := range doubtful {
		if len(v.warnings(o.Namespace, v.template(o).Declared, "")) > 0 {
			v.declarations.doubtful[o], subjects = true, append(subjects, o.Subject)
		}
	}
	return subjects
}
