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
	*original
	Options
}

func newCommandJudge(o *original, opts Options) (*commandJudge, error) {
	if !slices.ContainsFunc(opts.Command, func(word string) bool { return strings.Contains(word, filePlace) }) {
		return nil, fmt.Errorf("the command has no %s, so it would never see the mutant", filePlace)
	}
	return &commandJudge{o, opts}, nil
}

func (j *commandJudge) baseline(ctx context.Context) (*trial, error) {
	start := time.Now()
	t, err := j.run(ctx, j.source)
	j.Timeout = cmp.Or(j.Timeout, allowance(time.Since(start)))
	return t, err
}

// What a command does with its file is not known.
func (*commandJudge) survey(context.Context, []Mutant) error { return nil }
func (*commandJudge) reaches(*Mutant) bool                   { return true }

func (j *commandJudge) try(ctx context.Context, m *Mutant) (*trial, error) {
	t, err := j.run(ctx, j.with(m))
	if err != nil || t.fate != "" || t.verdict != verdict.Fail {
		return t, err
	}
	// A command that goes wrong without naming a test may never have run one. A faulty t27
	// report proves nothing, whereas a Go test may well fail by a crash.
	if len(t.killers()) == 0 || j.Format == report.T27 && t.faulty {
		t.fate = Unviable
	}
	return t, nil
}

func (j *commandJudge) run(ctx context.Context, source string) (*trial, error) {
	s, err := newScratch(j.original, source)
	if err != nil {
		return nil, err
	}
	defer s.remove()
	if j.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, j.Timeout, timeoutError(j.Timeout))
		defer cancel()
	}
	var words []string
	for _, word := range j.Command {
		words = append(words, strings.ReplaceAll(word, filePlace, s.copy))
	}
	spec := proc.Spec{Path: words[0], Args: words[1:], Env: s.environment(), Stdout: io.Discard, MemoryCeiling: j.MemoryCeiling}
	return runTests(ctx, spec, j.Format)
}
