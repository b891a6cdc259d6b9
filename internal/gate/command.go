package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// getenv returns a variable as the leaf's command will see it.
func getenv(leaf *plan.Leaf, name string) string {
	for _, pair := range leaf.Env {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

// goflags returns GOFLAGS as a go command of the leaf will see it: the
// variable, or else what go env -w has saved.
func goflags(leaf *plan.Leaf) string {
	flags, file := getenv(leaf, "GOFLAGS"), getenv(leaf, "GOENV")
	if flags != "" || file == "off" {
		return flags
	}
	if dir, err := os.UserConfigDir(); file == "" && err == nil {
		file = filepath.Join(dir, "go", "env")
	}
	saved, _ := os.ReadFile(file) // the go command too does without a file that it cannot read
	for line := range strings.Lines(string(saved)) {
		if value, ok := strings.CutPrefix(line, "GOFLAGS="); ok {
			flags = strings.TrimSpace(value)
		}
	}
	return flags
}

// Program returns the file that a leaf runs: a path starts at the leaf's dir,
// and a bare name is looked up on the leaf's PATH.
func Program(t *tree.Tree, leaf *plan.Leaf) (string, error) {
	name := leaf.Command[0]
	inDir := func(file string) (string, error) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(t.Abs(leaf.Dir), file)
		}
		return exec.LookPath(file)
	}
	if filepath.Base(name) != name {
		file, err := inDir(name)
		if err != nil {
			return "", fmt.Errorf("cannot run %s: %w", name, withoutPath(errors.Unwrap(err)))
		}
		return file, nil
	}
	for _, dir := range filepath.SplitList(getenv(leaf, "PATH")) {
		if file, err := inDir(filepath.Join(dir, name)); err == nil {
			return file, nil
		}
	}
	return "", fmt.Errorf("cannot run %s: no such program on PATH", name)
}

// withoutPath returns the cause of an error about a file that the caller names itself.
func withoutPath(err error) error {
	if path := new(fs.PathError); errors.As(err, &path) {
		return path.Err
	}
	return err
}

// execute runs the command of r's leaf, and gives r the verdict of its status and its report.
func (g *Gate) execute(ctx context.Context, r *record.Record, log *os.File) {
	leaf := r.Leaf
	if leaf.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, leaf.Timeout, fmt.Errorf("timed out after %v", leaf.Timeout))
		defer cancel()
	}
	dir := g.tree.Abs(leaf.Dir)
	spec := proc.Spec{
		Path: r.Program.Path, Args: leaf.Command[1:], Dir: dir,
		Env:    slices.Concat(proc.Environ(), []string{"PWD=" + dir}, leaf.Env),
		Stdout: log, Stderr: log, MemoryCeiling: leaf.MemoryCeiling,
	}
	var (
		status int
		err    error
		result *report.Result
	)
	if leaf.Report == "" {
		status, err = proc.Run(ctx, spec)
	} else {
		from, to := io.Pipe()
		spec.Stdout = io.MultiWriter(log, to)
		go func() {
			status, err = proc.Run(ctx, spec)
			_ = to.Close() // never fails
		}()
		result = report.Read(leaf.Report, from)
		r.Totals = &result.Totals
	}
	switch {
	case err != nil:
		r.Verdict, r.Cause = verdict.Fail, err.Error()
	case result == nil, result.Verdict == verdict.Pass && verdict.FromExit(status) == verdict.Hold:
		r.Verdict, r.Cause = verdict.FromExit(status), causeOf(status, log.Name())
	default:
		r.Verdict, r.Cause = result.WithExit(status)
	}
}

func causeOf(status int, log string) string {
	switch verdict.FromExit(status) {
	case verdict.Pass:
		return ""
	case verdict.Hold:
		if cause := report.HoldCause(logEnd(log)); cause != "" {
			return cause
		}
		// A Go panic, a wrong flag and a syntax error in sh all exit 2.
		return "exit status 2 with no HOLD line: it may have crashed"
	default:
		return fmt.Sprintf("exit status %d", status)
	}
}
