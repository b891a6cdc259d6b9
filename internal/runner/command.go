package runner

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/proc"
)

// A Command is a runtime that starts a program for each run.
type Command struct {
	Name string   // found on PATH; a relative path starts at the work folder, else at Base
	Args []string // with placeholders
	Base string   // an absolute folder
	Env  []string // what coverage and the race detector need

	found sync.Map // from a name to where on PATH it is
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
	if spec.Path, err = c.program(words[0], dir); err != nil {
		return 0, err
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
	if err == nil && a.output.stderrHolds(raceReport) {
		err = errRace
	}
	return exit, err
}

func (c *Command) program(name, work string) (string, error) {
	if filepath.IsAbs(name) {
		return name, nil
	}
	if filepath.Base(name) != name || strings.Contains(c.Name, "{file}") {
		if _, err := os.Stat(filepath.Join(work, name)); err == nil {
			return filepath.Join(work, name), nil
		}
		return filepath.Join(c.Base, name), nil
	}
	if path, ok := c.found.Load(name); ok {
		return path.(string), nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s did not start: it is not on PATH; to hold where it is missing, add requires = [\"exec:%[1]s\"]", name)
	}
	c.found.Store(name, path)
	return path, nil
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
