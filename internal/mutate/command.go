package mutate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// filePlace stands for the copy in a command.
const filePlace = "{file}"

// A commandJudge runs the user's own command on a copy.
type commandJudge struct {
	*Source
	Options
}

func newCommandJudge(o *Source, opts Options) (*commandJudge, error) {
	if !slices.ContainsFunc(opts.Command, func(word string) bool { return strings.Contains(word, filePlace) }) {
		return nil, fmt.Errorf("the command has no %s, so it would never see the mutant", filePlace)
	}
	return &commandJudge{o, opts}, nil
}

func (j *commandJudge) Baseline(ctx context.Context) (*Trial, error) {
	start := time.Now()
	t, err := j.run(ctx, j.Text)
	j.Timeout = cmp.Or(j.Timeout, Allowance(time.Since(start)))
	return t, err
}

// What a command does with its file is not known.
func (*commandJudge) Survey(context.Context, []Mutant) error { return nil }
func (*commandJudge) Reaches(*Mutant) bool                   { return true }

func (j *commandJudge) Try(ctx context.Context, m *Mutant) (*Trial, error) {
	t, err := j.run(ctx, j.With(m))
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

func (j *commandJudge) run(ctx context.Context, source string) (*Trial, error) {
	s, err := NewScratch(j.Source, source)
	if err != nil {
		return nil, err
	}
	defer s.Remove()
	if j.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, j.Timeout, TimeoutError(j.Timeout))
		defer cancel()
	}
	var words []string
	for _, word := range j.Command {
		words = append(words, strings.ReplaceAll(word, filePlace, s.Copy))
	}
	spec := proc.Spec{Path: words[0], Args: words[1:], Env: s.Environment(), Stdout: io.Discard, MemoryCeiling: j.MemoryCeiling}
	return RunTests(ctx, spec, j.Format)
}
