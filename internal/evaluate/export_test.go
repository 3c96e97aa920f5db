package evaluate

import "time"

// SetClock is for a benchmark, which can have no virtual time of testing/synctest's.
func (v *View) SetClock(now func() time.Time) { v.now = now }
