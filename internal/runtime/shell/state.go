package shell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/trigate/trigate/internal/runtime/shell/glob"
)

// A state is what a process of bash would know: the shell of a case has one, and each subshell a copy.
type state struct {
	*Shell
	*scope
	streams
	options

	Dir      string      // as cd reached it, with its links
	dirInfo  fs.FileInfo // of Dir when cd entered it, or nil
	dirStack []string    // what pushd has left, the latest first

	vars      map[string]variable
	locals    []map[string]variable // for each running function, what its local variables hide
	functions map[string]action
	params    []string
	paramsSet bool // set has replaced them
	getopts   optionCursor
	lastJob   string // $!
	last      int    // $?

	// unwinding says why the commands that follow do not run.
	unwinding unwinding
	loops     int  // that break can reach
	depth     int  // of functions, eval and source
	canReturn bool // it runs a function or a sourced file
	tested    bool // something looks at the status, so set -e does not
	negated   bool // that is a !

	endsCommand bool     // the running statement is the last of the case's command
	substituted bool     // the simple command has had a $(...)
	redirecting bool     // it expands the word of a redirection
	cleanups    []func() // for the end of the running statements, the innermost last
}

type streams struct {
	Stdin          io.Reader // an *os.File, or nil for an empty one
	Stdout, Stderr io.Writer
}

type options struct {
	glob.Options
	allExport, errExit, noGlob, noUnset, pipeFail, nullGlob bool
	// parsesGroups says that extglob was on when the line began, which is when bash parses it.
	parsesGroups bool
}

// An unwinding is a break, a continue, a return or an exit on its way out.
type unwinding struct {
	kind   string // the name of its builtin, or "" for none
	levels int    // of loops
	status int    // of a return or an exit
}

// subshell returns a copy whose changes do not come back.
func (st *state) subshell() *state {
	sub := *st
	sub.vars, sub.functions, sub.locals = maps.Clone(st.vars), maps.Clone(st.functions), slices.Clone(st.locals)
	for i, hidden := range sub.locals {
		sub.locals[i] = maps.Clone(hidden)
	}
	sub.loops, sub.redirecting, sub.cleanups = 0, false, nil
	return &sub
}

// finish runs all that a subshell or a command is to do, and returns its status.
func (st *state) finish(run action) (exit int) {
	defer func() {
		if p := recover(); p != nil { // it must fail the case, and not the test's process
			st.stop(fmt.Errorf("the shell cannot run this command: %v", p))
		}
	}()
	exit = run(st)
	if st.unwinding.kind != "" {
		return st.unwinding.status
	}
	return exit
}

// halted reports whether nothing more may run.
func (st *state) halted() bool { return st.unwinding.kind != "" || st.ctx.Err() != nil }

// exit ends the command or the subshell.
func (st *state) exit(status int) int {
	if st.unwinding.kind == "" {
		st.unwinding = unwinding{kind: "exit", status: status}
	}
	return status
}

// obeyKill ends a job that was killed, and reports whether it was.
func (st *state) obeyKill() bool {
	killed := st.job != nil && st.job.killedWith() != 0
	if killed {
		st.exit(st.job.killedWith())
	}
	return killed
}

// checked applies set -e to a status.
func (st *state) checked(status int) int {
	if status != 0 && st.errExit && !st.tested {
		st.exit(status)
	}
	return status
}

// stop ends the case.
func (st *state) stop(err error) {
	st.failure.CompareAndSwap(nil, &err)
	st.cancel(err)
}

// refuse ends the case for what only a value shows. After an exit, values mean nothing.
func (st *state) refuse(format string, args ...any) {
	if !st.halted() {
		st.stop(errors.New(unsupported(fmt.Sprintf(format, args...), "")))
	}
}

// warn prints a message of the shell's own.
func (st *state) warn(format string, args ...any) {
	fmt.Fprintf(st.outlet(st.Stderr), format+"\n", args...)
}

// An exitError is how a builtin or a program gives a status other than 0.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func (*state) status(exit int) error {
	if exit == 0 {
		return nil
	}
	return exitError(exit)
}

// exitOf is the inverse of status. Any other error ends the case.
func (st *state) exitOf(err error) int {
	if err == nil {
		return 0
	}
	var exit exitError
	if errors.As(err, &exit) {
		return int(exit)
	}
	st.stop(err)
	return 1
}

func statusOfTruth(is bool) int {
	if is {
		return 0
	}
	return 1
}
