package golang

import "sync"

// A floor lets tests run side by side, until one run needs to be the only one. Two runs
// that want the same port or database would else make each other fail, or wait.
type floor struct {
	sync.RWMutex

	counting        sync.Mutex
	running, starts int
}

// share waits until no run has the floor to itself. The caller must call leave, which
// reports whether another run has been there meanwhile.
func (f *floor) share() (leave func() (crowded bool)) {
	f.RLock()
	f.counting.Lock()
	defer f.counting.Unlock()
	f.running, f.starts = f.running+1, f.starts+1
	joined, number := f.running > 1, f.starts
	return func() bool {
		defer f.RUnlock()
		f.counting.Lock()
		defer f.counting.Unlock()
		f.running--
		return joined || f.starts != number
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
