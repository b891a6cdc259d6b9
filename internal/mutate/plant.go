package mutate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trigate/trigate/internal/verdict"
)

// A Planting is one mutant that the user has written.
type Planting struct {
	Options
	File     string
	Line     int
	From, To string
	Expect   []string // if any, exactly these tests must fail

	// Made, if set, is called once the mutant exists, before any test runs.
	Made func(Mutant)
}

// Plant judges one mutant. Its verdict is a pass only if the mutant is killed,
// by the expected tests if there are any.
func Plant(ctx context.Context, p Planting) *Report {
	return inquire(p.File, func(r *Report, o *Source) error {
		m, err := p.mutant(o)
		if err != nil {
			return err
		}
		if p.Made != nil {
			p.Made(m)
		}
		result, err := p.judge(ctx, r, o, &m)
		if err != nil {
			return err
		}
		r.Mutants = append(r.Mutants, result)
		r.Counts.Add(result.Fate)
		if result.Fate == Killed && (result.Expectation == nil || result.Expectation.Met) {
			r.Verdict = verdict.Pass
		}
		return nil
	})
}

func (p *Planting) mutant(o *Source) (Mutant, error) {
	switch {
	case p.From == "":
		return Mutant{}, errors.New("--from is empty: give the text to replace")
	case p.From == p.To:
		return Mutant{}, fmt.Errorf("--from and --to are both %q, which changes nothing", p.From)
	case strings.ContainsAny(p.To, "\r\n"):
		return Mutant{}, errors.New("--to holds a newline: a mutant changes one line")
	case p.Line < 1 || p.Line > len(o.lines):
		return Mutant{}, fmt.Errorf("%s: --line %d is out of range: the last line is %d", o.Path, p.Line, len(o.lines))
	}
	start, end := o.line(p.Line)
	line := o.Text[start:end]
	language := p.language(o.Path)
	switch at := strings.Index(line, p.From); {
	case at < 0:
		return Mutant{}, fmt.Errorf("%s:%d: --from %q does not occur in %q", o.Path, p.Line, p.From, line)
	case at != strings.LastIndex(line, p.From):
		return Mutant{}, fmt.Errorf("%s:%d: --from %q occurs more than once in %q: give more of the line", o.Path, p.Line, p.From, line)
	case len(p.Command) == 0 && language != nil && language.InHeader(o, start+at):
		return Mutant{}, fmt.Errorf("%s:%d: --from %q is in the header, which declares the tests: choose a line of code", o.Path, p.Line, p.From)
	default:
		return o.mutant(start+at, start+at+len(p.From), p.To), nil
	}
}

func (p *Planting) judge(ctx context.Context, r *Report, o *Source, m *Mutant) (Result, error) {
	j, clean, err := r.begin(ctx, o, p.Options, EveryFailure)
	if err != nil {
		return Result{}, err
	}
	names := newRoster(clean)
	for _, name := range p.Expect {
		if err := names.check(name); err != nil {
			return Result{}, err
		}
	}
	t, err := j.Try(ctx, m)
	if err != nil {
		return Result{}, err
	}
	result := t.result(m, names)
	if len(p.Expect) > 0 && t.Fate == "" {
		result.Expectation = names.compare(p.Expect, t)
	}
	switch result.Fate {
	case Killed:
		err = confirm(ctx, j, o)
	case Survived: // unlike a kill, that does not show that the tests load the file
		err = j.Survey(ctx, nil)
	}
	return result, err
}
