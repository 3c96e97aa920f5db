package topology

import "suture.dev/suture/internal/core/model"

// HandOffsAnswered has an answer, by node, to each question that was last asked about hand-offs.
type HandOffsAnswered map[string]*model.HandOffAnswer

func (HandOffsAnswered) event() {}
