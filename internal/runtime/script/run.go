package script

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/script"
)

// A run is one run of a script under testscript.
type run struct {
	call    runner.Call
	doc     *script.Document
	source  *script.Source // the document's, or that as an update would rewrite it
	params  testscript.Params
	referee *runner.Referee

	copy      scriptCopy
	copyPath  string
	work      string
	keepsWork bool // the user has asked testscript for that

	// What the hooks keep from one line to the next.
	starting         *program // a background command that testscript is about to start
	waiting          bool     // testscript is about to run wait
	runsOriginal     bool
	jobs             []*job
	watchdogs        []*time.Timer
	line             int               // the last that ran
	readsExpectation bool              // that line may read a section without making it an input
	rewritten        map[string]string // the paths of the sections that an update would change, by their names

	// The result.
	end         end
	isSetUp     bool     // Params.Setup has succeeded
	notStarted  bool     // it has failed for a program that could not be started
	hadFailure  bool     // under ContinueOnError, a skip may follow one
	missing     []string // the programs for want of which it skipped
	comparisons []*script.Comparison
	readAt      map[string]int // by the name of a section, the first line that reads it
	checked     bool           // a command has run that can fail for more than its set-up

	mu  sync.Mutex // the user's code may log from any goroutine
	log strings.Builder
}

// An end is how testscript ended a script. It unwinds the script as a panic.
type end uint8

const (
	passed end = iota
	failed
	skipped
)

// execute has testscript run a copy of the script.
func (r *run) execute(ctx context.Context, t *testing.T) error { //nolint:thelper // it prints no position
	r.copy = copyOf(r.source)
	if err := os.WriteFile(r.copyPath, r.copy.text, 0o666); err != nil {
		return err
	}
	defer func() {
		for _, watchdog := range r.watchdogs {
			watchdog.Stop()
		}
		_ = os.Remove(r.copyPath) // if it stays, so does its directory
		unwound := recover()
		how, isOurs := unwound.(end)
		if unwound != nil && !isOurs {
			panic(unwound)
		}
		r.end = how
	}()
	testscript.RunT(&scriptT{T: t, run: r}, r.paramsFor(ctx))
	return nil
}

// restore returns what testscript logs as it would be for the script itself.
func (r *run) restore(log string) string {
	// WorkdirRoot makes testscript announce the directory, which it takes to be kept.
	if rest, announced := strings.CutPrefix(log, "WORK="+r.work+"\n"); announced && !r.keepsWork {
		log = rest
		if strings.HasPrefix(rest, "PATH=") { // it is listing all the variables
			log = "WORK=$WORK\n" + rest
		}
	}
	r.hadFailure = r.hadFailure || strings.Contains(log, "FAIL: "+r.copyPath+":")
	return r.copy.restore(log, r.copyPath, r.source.Path)
}

// paramsFor returns the user's Params, aimed at the copy and with our hooks.
func (r *run) paramsFor(ctx context.Context) testscript.Params {
	p := r.params
	p.Dir, p.Files, p.WorkdirRoot, p.UpdateScripts = "", []string{r.copyPath}, filepath.Dir(r.work), false
	p.Cmds = map[string]func(*testscript.TestScript, bool, []string){
		beforeCommand: r.before,
		afterCommand:  r.after,
		endCommand: func(*testscript.TestScript, bool, []string) {
			r.watchReads()
			r.beforeInterrupt()
		},
	}
	maps.Copy(p.Cmds, r.params.Cmds)
	p.Condition, p.Setup = r.condition, r.setup
	if deadline, ok := ctx.Deadline(); ok {
		// testscript interrupts a command two grace periods before its deadline.
		left := time.Until(deadline)
		deadline = deadline.Add(max(2*minGrace, left/9))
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

func (r *run) condition(condition string) (met bool, err error) {
	if condition == originalCondition {
		met, r.runsOriginal = r.runsOriginal, false
		return met, nil
	}
	if r.params.Condition == nil {
		return false, errors.New("unknown condition")
	}
	return r.params.Condition(condition)
}

// setup gives the script the variables of its header, before the user's Setup can use them.
func (r *run) setup(env *testscript.Env) (err error) {
	env.Defer(r.boundJobs)
	env.Vars = append(env.Vars, r.call.Env...)
	if r.params.Setup != nil {
		err = r.params.Setup(env)
	}
	r.call.NoteSecrets(env.Vars)
	// The tape must learn of a secret that Setup has changed.
	if call := r.call; err == nil && call.Session != nil {
		call.Env = slices.Clone(env.Vars)
		call, err = call.Session.Ready(call)
		env.Vars = call.Env
	}
	r.isSetUp = err == nil
	return err
}

func (r *run) endLeftoversAfter(d time.Duration) {
	r.watchdogs = append(r.watchdogs, time.AfterFunc(d, func() { endLeftovers(r.work) }))
}
