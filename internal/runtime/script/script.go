// Package script is the runtime of testscript's scripts. It runs each on the real
// library, and watches what its commands do.
package script

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/script"
	"github.com/trigate/trigate/internal/keys"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/runtime/command"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/usercode"
)

// A Suite is the runtime of a suite of scripts. It must be closed.
type Suite struct {
	runner.ByFile
	Params testscript.Params

	mu    sync.Mutex
	temps []string // the directory of all first runs, that of all second runs, and so on
	works []string // the work directory of every run so far
	untie func()   // set once a script has run
}

// Offers implements runner.Rules.
func (*Suite) Offers(*runner.Options) keys.Offers {
	return keys.Offer(keys.Env|keys.Output|keys.Record|keys.Failing|keys.Crashing).
		Without(keys.OneStatus, "the lines of a script say which commands must fail").
		Without(keys.Args|keys.Steps|keys.Stdin|keys.OtherDir, "the lines of a script say how each command is run").
		Without(keys.WorkDir|keys.OutputFiles, "a script has its files in sections, and checks them with cmp").
		Without(keys.OneStream, `testscript keeps a command's two streams apart, so there is no "merge"`).
		Without(keys.Ceiling|keys.Terminal, "testscript starts the processes of a script")
}

// Close ends what the scripts have left running. That waits until now because, as under
// testscript, one script may use a daemon that another has started.
func (s *Suite) Close() {
	if s.untie != nil {
		s.untie()
	}
	endLeftovers(s.works...)
	for _, temp := range s.temps {
		_ = os.Remove(temp) // unless something in it is kept; as under testscript, that fails no script
	}
}

// tempDir returns the directory for a script that has had so many runs. Each run of a
// script thus has another path, which shows output that depends on it.
func (s *Suite) tempDir(runs int) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if runs == len(s.temps) {
		temp, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "go-test-script")
		if err != nil {
			return "", err
		}
		resolved, err := filepath.EvalSymlinks(temp)
		if err != nil {
			return "", errors.Join(err, os.Remove(temp))
		}
		s.temps = append(s.temps, resolved)
	}
	return s.temps[runs], nil
}

// endLeftovers kills the processes of the runs with these work directories. testscript
// starts no process group for them, so they are known by a variable that they inherit.
func endLeftovers(works ...string) { proc.KillByVariable("WORK", works) }

type subtestKey struct{}

// Context returns the context in which to run the script whose subtest is t.
func Context(t *testing.T) context.Context { //nolint:thelper // it prints no position
	return context.WithValue(t.Context(), subtestKey{}, t)
}

// For returns the runtime of one script.
func (s *Suite) For(doc *script.Document) runner.Runtime { return &runtime{suite: s, doc: doc} }

// A runtime runs one script, and never twice at once.
type runtime struct {
	runner.Defaults
	suite *Suite
	doc   *script.Document
	runs  int    // so far
	last  string // the work directory of the last
}

// Run implements runner.Runtime. It ends one run for each command that is recorded.
func (rt *runtime) Run(ctx context.Context, call runner.Call) (runner.Result, error) {
	t, ok := ctx.Value(subtestKey{}).(*testing.T)
	if !ok {
		return runner.Result{}, errors.New("a script runs only as a subtest")
	}
	r, err := rt.newRun(call)
	if err != nil {
		return runner.Result{}, err
	}
	// On a goroutine of its own, which the user's code may end through Env.T. It is never
	// abandoned, since that code may still use t.
	err = usercode.Call(context.Background(), func() error { return r.execute(ctx, t) })
	if t.Skipped() {
		r.end, err = skipped, nil
	}
	if t.Failed() {
		err = fmt.Errorf("%s: the suite's Go code has failed the script's subtest", r.source.Path)
	}
	return r.conclude(err)
}

// newRun prepares a run in a new directory, which has the shape that testscript gives it.
func (rt *runtime) newRun(call runner.Call) (_ *run, err error) {
	r := &run{call: call, doc: rt.doc, source: rt.doc.Source, params: rt.suite.Params, referee: call.Referee(call.Case)}
	if call.Rewritten != nil {
		r.source, err = script.Parse(r.source.Path, call.Rewritten)
		if err != nil {
			return nil, err
		}
	}
	// What the user asks to keep is the first run. A further one only checks it.
	if rt.runs == 0 {
		testwork := testworkFlag.Value.String() == "true"
		r.keepsWork = r.params.TestWork || testwork || r.params.WorkdirRoot != ""
	} else {
		endLeftovers(rt.last) // a server would still have its port
	}
	// The copy never goes into the user's WorkdirRoot, which might be where the scripts are.
	temp, err := rt.suite.tempDir(rt.runs)
	root := temp
	if err == nil && rt.runs == 0 && r.params.WorkdirRoot != "" {
		root, err = filepath.EvalSymlinks(r.params.WorkdirRoot)
	}
	if err != nil {
		return nil, err
	}
	// testscript names the work directory after the file.
	r.copyPath, r.work = filepath.Join(temp, rt.doc.Name+".txtar"), filepath.Join(root, "script-"+rt.doc.Name)
	if r.keepsWork {
		call.Work.Leave(r.work)
	} else {
		call.Work.Adopt(r.work)
	}
	scrubPaths(call, r.work)
	r.readAt, r.rewritten = map[string]int{}, rt.doc.Source.Changed(r.source, r.work)

	rt.runs, rt.last = rt.runs+1, r.work
	rt.suite.mu.Lock()
	defer rt.suite.mu.Unlock()
	rt.suite.works = append(rt.suite.works, r.work)
	if rt.suite.untie == nil {
		rt.suite.untie = proc.TieByVariable("WORK", rt.suite.isWork)
	}
	return r, nil
}

func (s *Suite) isWork(dir string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.works, dir)
}

// scrubPaths replaces what differs between runs and is no doing of the program's.
func scrubPaths(call runner.Call, work string) {
	call.Work.Scrub(work, "$WORK")
	call.Work.Scrub(command.CoverWarning, "")
	if filepath.Separator != '/' { // as in a URL, and in JSON
		call.Work.Scrub(filepath.ToSlash(work), "$WORK")
		call.Work.Scrub(strings.ReplaceAll(work, `\`, `\\`), "$WORK")
	}
	if dir := script.MainDir(); dir != "" {
		call.Work.Scrub(dir+string(filepath.Separator), "")
	}
}

// mistake matches how testscript fails a line that is wrong in itself.
var mistake = regexp.MustCompile(
	`(?m)^FAIL: .*:\d+: (unknown |usage: |unsupported: |bad condition|unterminated|missing command|use 'exec |` +
		`error parsing regexp|bad -count|cannot use -count|invalid mode|! on line|duplicate background|` +
		`cmp: cannot compare|conflicting use of)`)

// conclude turns a run that is over into its result. The error is that of its goroutine.
func (r *run) conclude(err error) (runner.Result, error) {
	// Whether it passes is not known yet, whatever testscript says.
	result := runner.Result{Log: strings.TrimSuffix(r.log.String(), "PASS\n")}
	result.Rewrite, result.Notes = r.source.Rewrite(r.comparisons, r.readAt)
	if err := cmp.Or(err, r.rewrittenInput()); err != nil {
		return result, err
	}
	// 1. The script's own checks must pass. Under ContinueOnError testscript lets a skip
	// hide a failure, which must not pass for a transcript or an update.
	hidesFailure := r.hadFailure && (r.doc.Records() || result.Rewrite != nil)
	if r.end == failed || hidesFailure {
		err := fmt.Errorf("%s: the script failed", r.source.Path)
		if !r.isSetUp || r.lacksProgram() || mistake.MatchString(result.Log) {
			return result, err // which says nothing about the program, so is no evidence of a known bug
		}
		return result, runner.Misbehaviour(err)
	}
	// 2. So must the background commands that it did not wait for.
	if err := r.judgeUnwaited(); err != nil {
		return result, err
	}
	// 3. A skip for want of a program is a hold, so that a gate sees it.
	if r.end == skipped {
		result.Skip = &outcome.Skip{Kind: outcome.BySelf, Cause: "the script skips itself"}
		if len(r.missing) > 0 {
			result.Skip.Cause, result.Skip.Hold = "requires exec:"+strings.Join(r.missing, " or exec:"), true
		}
		return result, nil
	}
	// 4. A script that has checked nothing on this host is no evidence.
	if !r.checked {
		const cause = "no command that checks anything has run"
		result.Skip, result.Log = &outcome.Skip{Kind: outcome.BySelf, Cause: cause}, result.Log+"SKIP: "+cause+"\n"
		return result, nil
	}
	// 5. What the kind announces must have happened.
	return result, r.referee.Close()
}

// testworkFlag is testscript's. It is looked up before a test can replace flag.CommandLine.
var testworkFlag = flag.Lookup("testwork")
