package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/mutate/treecopy"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// filePlace stands for the copy in a command.
const filePlace = "{file}"

// A commandJudge runs the user's own command on one mutant.
type commandJudge struct {
	Options
	source *Source
	tree   *treecopy.Tree
	copy   *treecopy.Copy
	dir    string // the copy's counterpart of the current directory

	clean, last usage // of the baseline, and of the latest run
}

type usage struct{ wall, cpu time.Duration }

func newCommandJudge(ctx context.Context, s *Source, opts Options) (Judge, error) {
	if !slices.ContainsFunc(opts.Command, func(word string) bool { return strings.Contains(word, filePlace) }) {
		return nil, fmt.Errorf("the command has no %s, so it would never see the mutant", filePlace)
	}
	current, err := disk.Real(".")
	if err != nil {
		return nil, err
	}
	if home, _ := os.UserHomeDir(); current == home || current == filepath.Dir(current) {
		return nil, fmt.Errorf("the command runs in a copy of the current directory, and %s is too much to copy: start in the project's", current)
	}
	// A word such as ../check.sh leads to a file that the copy must have as well.
	needed := []string{current}
	for _, word := range opts.Command {
		if strings.HasPrefix(filepath.ToSlash(word), "../") {
			needed = append(needed, filepath.Join(current, word))
		}
	}
	tree, err := treecopy.New(ctx, treecopy.Config{Paths: needed})
	if err != nil {
		return nil, err
	}
	c, err := tree.Copy(0)
	if err != nil {
		tree.Remove()
		return nil, err
	}
	return &commandJudge{Options: opts, source: s, tree: tree, copy: c, dir: c.Path(current)}, nil
}

func (j *commandJudge) Close() { j.tree.Remove() }

// What a command does with its file is not known.
func (*commandJudge) Viable(_ context.Context, all []*Mutant) ([]*Mutant, error) { return all, nil }
func (*commandJudge) CheckLoaded(context.Context, *Source) error                 { return nil }

func (j *commandJudge) Baseline(ctx context.Context, _ []*Mutant) (*Trial, error) {
	t, err := j.run(ctx, j.source.Text, 0)
	if err != nil {
		return nil, err
	}
	j.clean = j.last
	return t.Confined(), nil
}

func (j *commandJudge) Recheck(ctx context.Context) (*Trial, error) {
	return j.run(ctx, j.source.Text, Allowance(j.clean.wall))
}

func (j *commandJudge) Try(ctx context.Context, m *Mutant) (*Trial, error) {
	return Confirmed(func() (*Trial, error) { return j.tryOnce(ctx, m) })
}

func (j *commandJudge) tryOnce(ctx context.Context, m *Mutant) (*Trial, error) {
	t, err := j.run(ctx, m.Whole(), Allowance(j.clean.wall))
	if err == nil && t.TimedOut && j.Timeout == 0 && WasIdle(j.last.wall, j.last.cpu, j.clean.cpu) {
		t, err = j.run(ctx, m.Whole(), Patience(j.clean.wall))
	}
	if err != nil || t.Fate != "" || t.Verdict != verdict.Fail {
		return t, err
	}
	// A command that goes wrong without naming a test may never have run one. A faulty t27
	// report proves nothing, whereas a Go test may well fail by a crash.
	if len(t.Killers()) == 0 || j.Format == report.T27 && t.faulty {
		t.Fate = Unviable
	}
	return t, nil
}

// run runs the command within the user's time-out, else within limit unless that is 0.
func (j *commandJudge) run(ctx context.Context, text string, limit time.Duration) (*Trial, error) {
	if err := j.copy.Restore(); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(j.copy.Dir, "file-")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, filepath.Base(j.source.Abs))
	if err := os.WriteFile(file, []byte(text), j.source.Info.Mode().Perm()); err != nil {
		return nil, err
	}
	if limit := cmp.Or(j.Timeout, limit); limit > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, limit, TimeoutError(limit))
		defer cancel()
	}
	var words []string
	for _, word := range j.Command {
		words = append(words, strings.ReplaceAll(word, filePlace, file))
	}
	start := time.Now()
	defer func() { j.last.wall = time.Since(start) }()
	return readReport(ctx, proc.Spec{
		Path: words[0], Args: words[1:], Dir: j.dir, Env: j.copy.Environ(j.dir),
		Writable: append(j.copy.Writable(dir), j.Write...), MemoryCeiling: j.MemoryCeiling, CPUTime: &j.last.cpu,
	}, j.Format)
}

// readReport runs a command and reads its stdout as a report. Crossing a bound is
// a trial's result, and no error.
func readReport(ctx context.Context, spec proc.Spec, format report.Format) (*Trial, error) {
	var stderr report.Tail
	var status int
	result, err := report.ReadFrom(format, func(w io.Writer) (err error) {
		spec.Stdout, spec.Stderr = w, &stderr
		status, err = proc.Run(ctx, spec)
		return err
	})
	t := NewTrial(result, status)
	switch {
	case errors.As(err, new(TimeoutError)), errors.As(err, new(*proc.CeilingError)):
		return HungTrial(err), nil
	case errors.As(err, new(*proc.SignalError)):
		t.Cause = err.Error()
	case err != nil:
		return nil, err
	}
	if t.Verdict != verdict.Pass {
		t.Output += stderr.String()
	}
	return t, nil
}
