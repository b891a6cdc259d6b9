package script

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	classify "github.com/trigate/trigate/internal/engine/ending"
	"github.com/trigate/trigate/transcript"
)

// A call is a line that starts a program, with its words expanded.
type call struct {
	line    *line
	negated bool
	program string
	args    []string
}

// A record is what a command gave.
type record struct {
	line *line
	run  transcript.Run
}

// The statuses of a program that did not start are those that a shell gives.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

var backgroundWord = regexp.MustCompile(`^&(\w+&)?$`)

// before sees a line whose conditions are met. Its arguments are the line's number and words.
func (r *run) before(ts *testscript.TestScript, _ bool, words []string) {
	number, _ := strconv.Atoi(words[0]) // rewrite wrote it
	l := &r.source.lines[number-1]
	words = words[1:]
	negated := words[0] == "!" && len(words) > 1
	if negated {
		words = words[1:]
	}
	name, args := words[0], words[1:]
	if mainCommands()[name] && !r.params.RequireExplicitExec {
		name, args = "exec", words
	}
	r.current = l
	done := false
	switch {
	case mainCommands()[name]: // testscript asks for the exec
	case name == "exec" && len(args) > 0:
		c := &call{line: l, negated: negated, program: args[0], args: args[1:]}
		if backgroundWord.MatchString(args[len(args)-1]) {
			r.starting = c // only testscript can enter it in its list
			break
		}
		r.exec(ts, c)
		done = true
	case name == "wait":
		r.waiting = true
	case name == "cmp" && !negated:
		done = r.compare(ts, l, args)
	case name == "skip":
		r.missing = l.missingPrograms()
	case name == "stop":
		r.awaitJobs()
	}
	if l.variable && name != "exec" {
		r.notPrograms = append(r.notPrograms, l.name)
	}
	r.runsOriginal = !done
}

// exec does what testscript's exec does, and keeps the result.
func (r *run) exec(ts *testscript.TestScript, c *call) {
	err := ts.Exec(c.program, c.args...)
	if err != nil {
		ts.Logf("[%v]", err)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		ts.Fatalf("test timed out while running command")
	case err == nil && c.negated:
		ts.Fatalf("unexpected command success")
	case err != nil && !c.negated:
		ts.Fatalf("unexpected command failure")
	}
	result := transcript.Run{Stdout: ts.ReadFile("stdout"), Stderr: ts.ReadFile("stderr")}
	var exited *exec.ExitError
	switch {
	case err == nil:
	case errors.As(err, &exited):
		result.Exit = status(exited.ProcessState)
		if result.Exit < 0 {
			r.fault(ts, c, "was ended by "+exited.String())
		}
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		result.Exit = exitNotFound
		r.fault(ts, c, "does not exist")
	default:
		result.Exit = exitCannotRun
	}
	r.keep(ts, c, result)
}

// after sees what testscript has made of the line that before left to it.
func (r *run) after(ts *testscript.TestScript, _ bool, _ []string) {
	starting, waiting := r.starting, r.waiting
	r.starting, r.waiting = nil, false
	if starting == nil && !waiting {
		return
	}
	running := ts.BackgroundCmds()
	if starting != nil {
		r.noteStart(ts, starting, running)
		return
	}
	var waited []job
	r.jobs = slices.DeleteFunc(r.jobs, func(j job) bool {
		over := !slices.Contains(running, j.process)
		if over {
			waited = append(waited, j)
		}
		return over
	})
	for _, j := range waited {
		result := transcript.Run{Exit: status(j.process.ProcessState), Stdout: fmt.Sprint(j.process.Stdout), Stderr: fmt.Sprint(j.process.Stderr)}
		// Scripts end background commands by signals, so only those of a crash count.
		if isCrashSignal(-result.Exit) {
			r.fault(ts, j.call, "was ended by "+j.process.ProcessState.String())
		}
		r.keep(ts, j.call, result)
	}
}

// A job is a background command that has not been waited for.
type job struct {
	call    *call
	process *exec.Cmd
}

func (r *run) noteStart(ts *testscript.TestScript, c *call, running []*exec.Cmd) {
	if n := len(running); n > 0 && !slices.ContainsFunc(r.jobs, func(j job) bool { return j.process == running[n-1] }) {
		r.jobs = append(r.jobs, job{c, running[n-1]})
		return
	}
	// It did not start, which satisfies a !. testscript keeps the cause to itself, so ask again.
	if c.negated && len(c.args) > 0 {
		c.args = c.args[:len(c.args)-1]
		r.exec(ts, c)
	}
}

// keep enters the result of a command whose status is as the script expects.
func (r *run) keep(ts *testscript.TestScript, c *call, result transcript.Run) {
	if classify.Classify(result.Exit, result.Stderr).Under("", classify.StatusChecked) == classify.Forbidden {
		r.fault(ts, c, "panicked")
	}
	// testscript starts a program by its full path, which many print in their messages.
	if mark := string(filepath.Separator) + c.program; strings.Contains(result.Stderr, mark) || strings.Contains(result.Stdout, mark) {
		if path := lookPath(ts, c.program); path != "" {
			result.Stderr = strings.ReplaceAll(result.Stderr, path, c.program)
			result.Stdout = strings.ReplaceAll(result.Stdout, path, c.program)
		}
	}
	r.records = append(r.records, record{c.line, result})
}

// lookPath returns where a program with a bare name is on the script's PATH, or "".
func lookPath(ts *testscript.TestScript, program string) string {
	if filepath.Base(program) != program {
		return ""
	}
	for _, dir := range filepath.SplitList(ts.Getenv("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path
		}
	}
	return ""
}

// fault fails the script because a ! was satisfied by something else than a refusal.
func (r *run) fault(ts *testscript.TestScript, c *call, what string) {
	if r.faults {
		return
	}
	place := ""
	if c.line != r.current {
		place = fmt.Sprintf(" (line %d)", c.line.number)
	}
	ts.Fatalf("%s%s %s, which is not the failure that ! asks for; if it is the point of the script, start it with the line: # #{ kind = \"fault\" }",
		c.program, place, what)
}
