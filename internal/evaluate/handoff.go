package evaluate

import "suture.dev/suture/internal/core/model"

func (v *View) askOfHandOffs(questions []model.HandOffQuestion) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.handOffs = questions
}

// HandOffs gives the latest Plan's questions about them.
func (v *View) HandOffs() []model.HandOffQuestion {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.handOffs
}
