package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/proc"
)

// A Command is a runtime that starts a program for each run.
type Command struct {
	Name string   // found on PATH; a relative path starts at the work folder, else at Base
	Args []string // with placeholders
	Base string   // an absolute folder
	Env  []string // what coverage and the race detector need

	Built bool // Name is a temporary file
}

// What the Go runtime of a child adds to its stderr.
const (
	raceReport   = "==================\nWARNING: DATA RACE\n"
	coverWarning = "warning: GOCOVERDIR not set, no coverage data emitted\n"
)

// Run implements Runtime.
func (c *Command) Run(ctx context.Context, call *Call) (int, error) {
	dir, err := call.Dir()
	if err != nil {
		return 0, err
	}
	words, err := expand(slices.Concat([]string{c.Name}, c.Args), call.placeholder)
	if err != nil {
		return 0, err
	}
	spec := proc.Spec{Dir: dir, Stdin: call.Stdin, Stdout: call.Stdout, Stderr: call.Stderr, MemoryCeiling: call.MemoryCeiling}
	spec.Path = c.program(words[0], dir)
	if filepath.IsAbs(spec.Path) && spec.Path != words[0] || c.Built {
		call.Scrub(spec.Path, strings.TrimSuffix(filepath.Base(spec.Path), ".exe")) // as in "Usage of PATH:"
	}
	spec.Args = slices.Concat(words[1:], call.Args)
	if i := slices.Index(c.Args, argsPlace); i >= 0 { // in the template: a value that reads {args} stays text
		spec.Args = slices.Concat(words[1:1+i], call.Args, words[2+i:])
	}
	env, err := call.environ()
	if err != nil {
		return 0, err
	}
	spec.Env = slices.Concat(env, c.Env, call.Env)
	a := call.attempt
	if call.Stdin == &a.stdin && a.stdin.Len() == 0 {
		spec.Stdin = nil // saves a pipe
	}
	if len(call.Case.Steps) > 1 { // a step may start a server for the next
		spec.Linger = a.linger
	}
	call.Scrub(coverWarning, "")
	exit, err := proc.Run(ctx, spec)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		err = fmt.Errorf("%w; to hold where it is missing, add requires = [%q]", err, "exec:"+spec.Path)
	case err == nil && a.output.stderrHolds(raceReport):
		err = errRace
	}
	return exit, err
}

// program returns what to start. A bare name stays bare, as programs print it in their messages.
func (c *Command) program(name, work string) string {
	if filepath.IsAbs(name) || filepath.Base(name) == name && !strings.Contains(c.Name, "{file}") {
		return name
	}
	if _, err := os.Stat(filepath.Join(work, name)); err == nil {
		return "." + string(filepath.Separator) + filepath.Clean(name)
	}
	return filepath.Join(c.Base, name)
}

// environ returns the variables that every child starts with.
func (c *Call) environ() ([]string, error) {
	f, err := c.attempt.workFolder()
	if err != nil {
		return nil, err
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.home(), "TMPDIR=" + f.tmp(), "TZ=UTC"}
	if runtime.GOOS == "windows" {
		env = append(env, "USERPROFILE="+f.home(), "TMP="+f.tmp(), "TEMP="+f.tmp())
		for _, name := range []string{"SYSTEMROOT", "COMSPEC", "PATHEXT"} {
			env = append(env, name+"="+os.Getenv(name))
		}
	}
	return env, nil
}
