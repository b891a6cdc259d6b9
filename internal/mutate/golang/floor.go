package golang

import (
	"sync"
	"sync/atomic"
)

// A floor lets tests run side by side, until one run needs to be the only one. Two runs
// that want the same port or database would else make each other fail, or wait.
type floor struct {
	sync.RWMutex
	running, starts atomic.Int64
}

// share waits until no run has the floor to itself. The caller must call leave, which
// reports whether another run has been there meanwhile.
func (f *floor) share() (leave func() (crowded bool)) {
	f.RLock()
	joined, number := f.running.Add(1) > 1, f.starts.Add(1)
	return func() bool {
		defer f.RUnlock()
		f.running.Add(-1)
		return joined || f.starts.Load() != number
	}
}

// takeFloor waits for the other workers' runs to end, and lets none start until release is called.
func (w *worker) takeFloor() (release func()) {
	if w.hasFloor {
		return func() {}
	}
	w.judge.floor.Lock()
	w.hasFloor = true
	return func() {
		w.hasFloor = false
		w.judge.floor.Unlock()
	}
}
