package proc

import (
	"os"
	"slices"
	"sync"
	"time"
)

const (
	// pollInterval is the time between two readings of a tree.
	pollInterval = 10 * time.Millisecond
	// deathPatience is how long killed processes get to disappear. One that is
	// stuck in the kernel can take any time.
	deathPatience = 5 * time.Second
)

// A process is one reading of a member of a tree.
type process struct {
	pid, parent, session int
	name                 string
	resident             int64
	cpu                  time.Duration // 0 if unknown
	started              int64         // in the system's own unit; 0 if unknown
	dead                 bool          // ended, but not yet waited for
}

// A guard keeps a tree within its bounds and ends it, keeping the first reason why.
// It works from a timer, so a short run costs no goroutine, and a writer that
// blocks suspends no bound.
type guard struct {
	ceiling  int64
	cpuLimit time.Duration

	mu     sync.Mutex
	tree   *tree
	timer  *time.Timer
	cause  error
	cpu    time.Duration // the most that a reading has shown
	ended  bool
	spared bool        // the program has ended, and what it left lives on
	sent   []os.Signal // by the caller
}

func newGuard(t *tree, spec *Spec) *guard {
	g := &guard{tree: t, ceiling: spec.MemoryCeiling, cpuLimit: spec.CPULimit}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.timer = time.AfterFunc(pollInterval, g.poll)
	return g
}

func (g *guard) poll() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended {
		return
	}
	// The reading is taken without a ceiling too: it finds a child while its
	// parent still leads to it.
	p := g.tree.largest()
	if g.ceiling > 0 && p.resident > g.ceiling {
		g.endLocked(&CeilingError{Name: p.name, PID: p.pid, Size: p.resident, Ceiling: g.ceiling})
		return
	}
	g.cpu = max(g.cpu, g.tree.usedCPU())
	if g.cpuLimit > 0 && g.cpu > g.cpuLimit {
		g.endLocked(&CPUError{Limit: g.cpuLimit})
		return
	}
	g.timer.Reset(pollInterval)
}

// usedCPU returns the most processor time that a reading has shown.
func (g *guard) usedCPU() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cpu
}

// abort ends the tree, and makes cause the run's error unless it has one.
func (g *guard) abort(cause error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.endLocked(cause)
}

// signal sends sig to the program's group on the caller's behalf.
func (g *guard) signal(sig os.Signal) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ended || g.spared {
		return os.ErrProcessDone
	}
	if err := g.tree.signal(sig); err != nil {
		return err
	}
	g.sent = append(g.sent, sig)
	return nil
}

// noteSent records that the caller has brought sig about in another way.
func (g *guard) noteSent(sig os.Signal) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.sent = append(g.sent, sig)
}

// hasSent reports whether the caller has sent sig.
func (g *guard) hasSent(sig os.Signal) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Contains(g.sent, sig)
}

// busy reports whether a member of the tree is known to be at work.
func (g *guard) busy() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.ended && g.tree.busy()
}

// hasFilter reports whether a member of the tree is known to read a pipe that has ended.
func (g *guard) hasFilter() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.ended && g.tree.hasFilter()
}

// end ends the tree.
func (g *guard) end() { g.abort(nil) }

// programEnded ends what the program left running, unless it is to be spared,
// and reports whether anything lives on. pipesOpen says that some process still
// has one of the program's pipes open.
func (g *guard) programEnded(spare, pipesOpen bool) (lingering bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.ended && !g.tree.outlivesProgram(pipesOpen) {
		g.ended = true // with nothing to kill
		g.timer.Stop()
	}
	if !spare {
		g.endLocked(nil)
	}
	g.spared = !g.ended
	return g.spared
}

func (g *guard) endLocked(cause error) {
	if g.cause == nil {
		g.cause = cause
	}
	if !g.ended {
		g.ended = true
		g.timer.Stop()
		g.tree.kill()
	}
}

// reason returns the first cause that the tree was ended for, or nil.
func (g *guard) reason() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.cause
}
