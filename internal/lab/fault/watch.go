package fault

import "sync"

// watchers belong to the process, as a Dir is only a path and anyone may make one.
var watchers = struct {
	sync.Mutex
	of map[Dir]map[*func()]struct{}
}{of: map[Dir]map[*func()]struct{}{}}

// Watch calls changed, which must not block, after this process writes to the directory. It spares a thousand
// simulated pods from polling their files.
func (d Dir) Watch(changed func()) (stop func()) {
	watchers.Lock()
	defer watchers.Unlock()
	if watchers.of[d] == nil {
		watchers.of[d] = map[*func()]struct{}{}
	}
	watchers.of[d][&changed] = struct{}{}
	return func() {
		watchers.Lock()
		defer watchers.Unlock()
		if delete(watchers.of[d], &changed); len(watchers.of[d]) == 0 {
			delete(watchers.of, d)
		}
	}
}

func (d Dir) announce() {
	watchers.Lock()
	defer watchers.Unlock()
	for changed := range watchers.of[d] {
		(*changed)()
	}
}
