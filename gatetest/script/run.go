package script

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/result/render"
)

// A run is one run of a script under testscript.
type run struct {
	source  *source
	name    string // of the subtest
	params  testscript.Params
	timeout time.Duration // 0 for none
	faults  bool          // a crash may satisfy a !
	lenient bool          // a cmp with a section passes, as under UpdateScripts
	root    *root

	// What the hooks keep from one line to the next.
	work         string
	current      *line // the last that they saw
	starting     *call // a background command that testscript is about to start
	waiting      bool  // testscript is about to run wait
	runsOriginal bool
	jobs         []job
	watchdogs    []*time.Timer

	// The result.
	ending      ending
	hadFailure  bool     // under ContinueOnError, a skip may follow one
	missing     []string // the programs for want of which it skipped
	records     []record
	notPrograms []string // the names of lines that ran, and turned out to start no program
	comparisons []comparison

	mu  sync.Mutex // the user's code may log from any goroutine
	log strings.Builder
}

// An ending is how testscript ended a script. It unwinds the script as a panic.
type ending uint8

const (
	passed ending = iota
	failed
	skipped
)

// execute runs the script. Only if the user's own code ends t does it not return.
func (r *run) execute(t *testing.T) { //nolint:thelper // it prints no position
	rewritten := r.source.rewrite()
	// testscript names the work directory after the file.
	copyPath := filepath.Join(r.root.copies, r.name+".txtar")
	r.work = r.root.workFor(r.name)
	shim := &scriptT{T: t, run: r, restore: func(log string) string {
		if !r.root.keep { // WorkdirRoot makes testscript announce a directory that it takes to be kept
			if rest, ok := strings.CutPrefix(log, "WORK="+r.work+"\n"); ok && strings.HasPrefix(rest, "PATH=") {
				log = "WORK=$WORK\n" + rest
			} else if ok {
				log = rest
			}
		}
		r.hadFailure = r.hadFailure || strings.Contains(log, "FAIL: "+copyPath+":")
		return rewritten.restore(log, copyPath, r.source.path)
	}}
	defer func() {
		for _, watchdog := range r.watchdogs {
			watchdog.Stop()
		}
		_ = os.Remove(copyPath) // if it stays, it goes with the root
		switch unwound := recover().(type) {
		case nil:
		case ending:
			r.ending = unwound
		default:
			panic(unwound)
		}
	}()
	if err := os.WriteFile(copyPath, rewritten.text, 0o666); err != nil {
		shim.Fatal(err)
	}
	testscript.RunT(shim, r.paramsFor(copyPath))
}

// paramsFor returns the user's Params, aimed at the copy and with our hooks.
func (r *run) paramsFor(copyPath string) testscript.Params {
	p := r.params
	p.Dir, p.Files, p.WorkdirRoot, p.UpdateScripts = "", []string{copyPath}, r.root.dir, false
	p.Cmds = map[string]func(*testscript.TestScript, bool, []string){
		beforeCommand: r.before,
		afterCommand:  r.after,
		endCommand:    func(*testscript.TestScript, bool, []string) { r.awaitJobs() },
	}
	maps.Copy(p.Cmds, r.params.Cmds)
	p.Condition = func(condition string) (met bool, err error) {
		switch {
		case condition == originalCondition:
			met, r.runsOriginal = r.runsOriginal, false
			return met, nil
		case r.params.Condition == nil:
			return false, errors.New("unknown condition")
		}
		return r.params.Condition(condition)
	}
	p.Setup = func(env *testscript.Env) error {
		env.Defer(r.awaitJobs)
		if r.params.Setup == nil {
			return nil
		}
		return r.params.Setup(env)
	}
	if r.timeout > 0 {
		// testscript interrupts a command two grace periods before its deadline.
		deadline := time.Now().Add(max(r.timeout+2*minGrace, r.timeout/9*10))
		if p.Deadline.IsZero() || deadline.Before(p.Deadline) {
			p.Deadline = deadline
		}
	}
	if !p.Deadline.IsZero() {
		// It kills the command one period later, but would still wait for any child that has its output.
		left := time.Until(p.Deadline)
		r.endLeftoversAfter(left - max(left/20, minGrace)/2)
	}
	return p
}

// minGrace is the shortest grace period of testscript, which is otherwise a twentieth of the time left.
const minGrace = 100 * time.Millisecond

// jobGrace is how long background commands have to end once their script has.
var jobGrace = 5 * time.Second

// awaitJobs bounds testscript's wait for the background commands that it interrupts.
func (r *run) awaitJobs() {
	if len(r.jobs) > 0 {
		r.endLeftoversAfter(jobGrace)
	}
}

func (r *run) endLeftoversAfter(d time.Duration) {
	r.watchdogs = append(r.watchdogs, time.AfterFunc(d, func() { endLeftovers(map[string]bool{r.work: true}) }))
}

// takeLog returns what has been logged since the last call, as whole lines.
func (r *run) takeLog() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.log.Reset()
	return render.Printable(r.log.String())
}
