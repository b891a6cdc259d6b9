package script

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format/script"
)

// A program is a line that starts one, with its words expanded.
type program struct {
	line    *script.Line
	negated bool
	name    string
	args    []string
}

// setsUp are the commands that check nothing, so that a script in which no other ran is no pass.
var setsUp = []string{
	"cd", "chmod", "cp", "env", "mkdir", "mv", "rm", "stdin", "stop", "symlink", "ttyin", "unix2dos", "unquote", "wait",
}

// before sees a line whose conditions are met, and either runs it or leaves it to
// testscript. Its arguments are the line's number and words.
func (r *run) before(ts *testscript.TestScript, _ bool, words []string) {
	r.noteSecrets(ts)
	number, _ := strconv.Atoi(words[0]) // copyOf wrote it
	l := &r.source.Lines[number-1]
	words = words[1:]
	negated := words[0] == "!" && len(words) > 1
	if negated {
		words = words[1:]
	}
	name, args := words[0], words[1:]
	r.call.NotePath([]string{"PATH=" + ts.Getenv("PATH")})
	r.watchReads()
	r.noteInputs(ts, l, name, args)
	r.checked = r.checked || negated || !slices.Contains(setsUp, name)
	if r.maySignal(l, name) {
		r.noteKill(nil)
	}
	if script.MainCommands()[name] {
		if r.params.RequireExplicitExec {
			r.runsOriginal = true // so that testscript asks for the exec
			return
		}
		name, args = "exec", words
	}
	if l.Variable && name != "exec" {
		r.doc.NoteNoProgram(l)
	}
	done := false
	switch {
	case name == "exec" && len(args) > 0:
		p := &program{line: l, negated: negated, name: args[0], args: args[1:]}
		if script.IsBackground(args[len(args)-1]) {
			r.starting = p // only testscript can enter it in its list
			break
		}
		r.exec(ts, p)
		done = true
	case name == "cmp" && !negated:
		done = r.compare(ts, l, args)
	case name == "wait":
		r.waiting = true
	case name == "kill":
		r.noteKill(args)
	case name == "skip":
		r.missing = l.MissingPrograms()
		r.beforeInterrupt()
	case name == "stop":
		r.beforeInterrupt()
	}
	r.runsOriginal = !done
}

// after sees what testscript has made of the line that before left to it.
func (r *run) after(ts *testscript.TestScript, _ bool, _ []string) {
	r.noteSecrets(ts)
	starting, waiting := r.starting, r.waiting
	r.starting, r.waiting = nil, false
	if starting != nil {
		r.noteStart(ts, starting)
	}
	if waiting {
		r.takeWaited(ts)
	}
}

// noteSecrets masks the values that the script itself has given to its secrets.
func (r *run) noteSecrets(ts *testscript.TestScript) {
	for _, name := range r.call.Case.Secrets {
		r.call.NoteSecrets([]string{name + "=" + ts.Getenv(name)})
	}
}

// compare notes a cmp with a section, and reports whether that is all there is to do. The
// script goes on past a difference, as under UpdateScripts, so that one run finds them
// all. A script that has been rewritten must pass as it stands.
func (r *run) compare(ts *testscript.TestScript, l *script.Line, files []string) (done bool) {
	if len(files) != 2 || files[0] == files[1] || r.call.Rewritten != nil {
		return false
	}
	c := r.source.Compare(l, files, r.work, ts.MkAbs(files[1]), func() string { return ts.ReadFile(files[0]) })
	if c != nil {
		r.comparisons = append(r.comparisons, c)
	}
	return c != nil
}

// exec does what testscript's exec does, and then judges and records the program's ending.
func (r *run) exec(ts *testscript.TestScript, p *program) {
	err := ts.Exec(p.name, p.args...)
	if err != nil {
		ts.Logf("[%v]", err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		ts.Fatalf("test timed out while running command")
	}
	stdout, stderr := ts.ReadFile("stdout"), ts.ReadFile("stderr")
	end, started := endingOf(err, stderr)
	fail := func(format string, args ...any) {
		r.notStarted = r.notStarted || end.Class == ending.NotStarted
		ts.Fatalf(format, args...)
	}
	if err == nil && p.negated {
		fail("unexpected command success")
	}
	if err != nil && !p.negated {
		fail("unexpected command failure")
	}
	if err := r.judge(p, end, started); err != nil {
		fail("%s: %v", p.name, err)
	}
	r.record(ts, p, end, stdout, stderr)
}

// judge returns an error if the ending of a command that has been waited for fails the script.
func (r *run) judge(p *program, end ending.Ending, started bool) error {
	check := ending.Unchecked
	if r.doc.Records() {
		check |= ending.StatusCompared
	}
	if started && r.doc.HasStatus(p.line, end.Status) {
		check |= ending.StatusStored
	}
	if r.doc.Record == script.RecordOutput {
		check |= ending.StderrCompared
	}
	return r.referee.Judge(end, check)
}

// endingOf returns the ending that the error of testscript's Exec stands for. A program
// that it could not start has the status that a shell would give.
func endingOf(err error, stderr string) (end ending.Ending, started bool) {
	const cannotRun, notFound = 126, 127
	if err == nil {
		return ending.Classify(0, stderr), true
	}
	var exited *exec.ExitError
	if errors.As(err, &exited) {
		return ending.OfProcess(exited.ProcessState, stderr), true
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		end = ending.Classify(notFound, "")
		end.How = "the program does not exist"
		return end, false
	}
	end = ending.Classify(cannotRun, "")
	end.How = "the program cannot be started"
	return end, false
}

// record hands the engine what the transcript is to have of a command.
func (r *run) record(ts *testscript.TestScript, p *program, end ending.Ending, stdout, stderr string) {
	if !r.doc.Records() {
		return
	}
	if r.doc.Record == script.RecordOutput {
		if r.call.Case.Kind == casefile.Crash && end.Class == ending.Crashed {
			stdout, stderr = ending.WithoutTrace(stdout), ending.WithoutTrace(stderr)
		}
		// The runner fails the case if these cross its limit.
		_, _ = io.WriteString(r.call.Stdout, withBareName(ts, p.name, stdout))
		_, _ = io.WriteString(r.call.Stderr, withBareName(ts, p.name, stderr))
	}
	r.call.EndRun(runner.Result{Exit: end.Status, Title: p.line.Name})
}

// withBareName replaces a program's full path by its name. testscript starts it by that
// path, which many print in their messages.
func withBareName(ts *testscript.TestScript, name, output string) string {
	if filepath.Base(name) != name || !strings.Contains(output, string(filepath.Separator)+name) {
		return output
	}
	for _, dir := range filepath.SplitList(ts.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return strings.ReplaceAll(output, path, name)
		}
	}
	return output
}
