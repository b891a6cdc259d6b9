package mutate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trigate/trigate/internal/result/verdict"
)

// A Planting is one mutant that the user has written.
type Planting struct {
	Options
	File     string
	Line     int
	From, To string
	Expect   []string // if any, exactly these tests must fail

	// Made, if set, is called once the mutant exists, before any test runs.
	Made func(*Mutant)
}

// Plant judges one mutant. Its verdict is a pass only if the mutant is killed,
// by the expected tests if there are any.
func Plant(ctx context.Context, p Planting) *Report {
	p.Options = p.withDefaults()
	return onFile(ctx, p.File, func(r *Report, s *Source) error {
		m, err := p.mutant(s)
		if err != nil {
			return err
		}
		if p.Made != nil {
			p.Made(m)
		}
		result, err := p.judge(ctx, r, m)
		if err != nil {
			return err
		}
		r.add(result)
		if result.Fate == Killed && (result.Expectation == nil || result.Expectation.Met) {
			r.Verdict = verdict.Pass
		}
		return nil
	})
}

func (p *Planting) mutant(s *Source) (*Mutant, error) {
	switch {
	case p.From == "":
		return nil, errors.New("--from is empty: give the text to replace")
	case p.From == p.To:
		return nil, fmt.Errorf("--from and --to are both %q, which changes nothing", p.From)
	case strings.ContainsAny(p.To, "\r\n"):
		return nil, errors.New("--to contains a newline: a mutant changes one line")
	case p.Line < 1 || p.Line > len(s.lines):
		return nil, fmt.Errorf("%s: --line %d is out of range: the last line is %d", s.Path, p.Line, len(s.lines))
	}
	start, end := s.Line(p.Line)
	line := s.Text[start:end]
	language := p.language(s.Path)
	switch at := strings.Index(line, p.From); {
	case at < 0:
		return nil, fmt.Errorf("%s:%d: --from %q does not occur in %q", s.Path, p.Line, p.From, line)
	case at != strings.LastIndex(line, p.From):
		return nil, fmt.Errorf("%s:%d: --from %q occurs more than once in %q: give more of the line", s.Path, p.Line, p.From, line)
	case len(p.Command) == 0 && language != nil && language.InHeader(s, start+at):
		return nil, fmt.Errorf("%s:%d: --from %q is in the header, which declares the tests: choose a line of code", s.Path, p.Line, p.From)
	default:
		return s.mutant(start+at, start+at+len(p.From), p.To), nil
	}
}

func (p *Planting) newJudge(ctx context.Context, s *Source) (Judge, error) {
	if len(p.Command) > 0 {
		return newCommandJudge(ctx, s, p.Options)
	}
	if language := p.language(s.Path); language != nil {
		return language.NewJudge(ctx, []*Source{s}, p.Options, EveryFailure)
	}
	return nil, fmt.Errorf("%s is neither Go nor .tri: name a command that tests it, as in --report t27 -- COMMAND %s", s.Path, filePlace)
}

func (p *Planting) judge(ctx context.Context, r *Report, m *Mutant) (Result, error) {
	j, err := p.newJudge(ctx, m.Source)
	if err != nil {
		return Result{}, err
	}
	defer j.Close()
	clean, err := r.baseline(ctx, j, []*Mutant{m})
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
		err = r.recheck(ctx, j)
	case Survived: // unlike a kill, that does not show that the tests load the file
		err = j.CheckLoaded(ctx, m.Source)
	}
	return result, err
}
