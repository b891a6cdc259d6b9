// Package tool runs git and the go command, and returns what they print. Each takes
// the directory to start in ("" for this process's) and its whole environment.
package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/proc"
)

// A StatusError is the error of a tool that ran, and exited with a status other than 0.
type StatusError struct {
	Program string
	Status  int
	Stderr  string // without the white space around it
}

func (f *StatusError) Error() string {
	if f.Stderr == "" {
		return fmt.Sprintf("%s exited with status %d", f.Program, f.Status)
	}
	return f.Stderr
}

// Git returns git's output without its last newline. An error is one line.
func Git(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	// A question must not take the index's lock from the user's own git, nor start a
	// file system monitor, which would be ended with it.
	args = append([]string{"--no-optional-locks", "-c", "core.fsmonitor="}, args...)
	out, err := Output(ctx, "git", dir, env, args...)
	if failure := FailureOf(err); failure != nil && failure.Stderr != "" {
		failure.Stderr = "git: " + strings.Join(strings.Fields(failure.Stderr), " ")
	}
	return strings.TrimSuffix(out, "\n"), err
}

// WithoutRepository drops the variables by which a git hook points git at the user's
// repository, wherever it runs.
func WithoutRepository(env []string) []string {
	pins := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(pins, name)
	})
}

// Go returns the output of the go command on this process's PATH.
func Go(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	return Output(ctx, "go", dir, env, args...)
}

// Output returns the output of a program, such as a go command of another name or place.
func Output(ctx context.Context, program, dir string, env []string, args ...string) (string, error) {
	// The go command spells paths as PWD does, links included.
	pwd, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	var stdout, stderr bytes.Buffer
	status, err := proc.Run(ctx, proc.Spec{
		Path: program, Args: args, Dir: dir, Env: append(slices.Clip(env), "PWD="+pwd),
		Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil {
		return "", err
	}
	if status != 0 {
		return stdout.String(), &StatusError{Program: program, Status: status, Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.String(), nil
}

// FailureOf returns the StatusError in err, or nil if the tool succeeded, did not start or was ended.
func FailureOf(err error) *StatusError {
	var failure *StatusError
	errors.As(err, &failure)
	return failure
}
