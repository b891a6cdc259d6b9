package mutate

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
	c := Campaign{Options: p.Options}
	c.prepare(nil)
	p.Options = c.Options
	r := c.report(ctx, &task{file: p.File, choose: p.choose, expect: p.Expect, passes: func(r *Report) bool {
		only := r.Mutants[0]
		return only.Fate == Killed && (only.Expectation == nil || only.Expectation.Met)
	}})
	if r.Error != "" { // the one fate would read as the answer
		r.Mutants, r.Counts = []Result{}, Counts{}
	}
	return r
}

// choose is task.choose for the one mutant.
func (p *Planting) choose(ctx context.Context, r *Report) ([]*group, error) {
	m, err := p.mutant(r.Sources[0])
	if err != nil {
		return nil, err
	}
	if p.Made != nil {
		p.Made(m)
	}
	j, err := p.newJudge(ctx, m.Source)
	if err != nil {
		return nil, err
	}
	r.Untried = []*Mutant{m}
	return []*group{{Judge: j, mutants: []*Mutant{m}}}, nil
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
	place := fmt.Sprintf("%s:%d: --from %q", s.Path, p.Line, p.From)
	switch at := strings.Index(line, p.From); {
	case at < 0:
		return nil, fmt.Errorf("%s does not occur in %q", place, line)
	case at != strings.LastIndex(line, p.From):
		return nil, fmt.Errorf("%s occurs more than once in %q: give more of the line", place, line)
	case len(p.Command) == 0 && language != nil && language.InHeader(s, start+at):
		return nil, fmt.Errorf("%s is in the header, which declares the tests: choose a line of code", place)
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
	return nil, fmt.Errorf("%s is neither Go nor .tri: name a command that tests it, as in --report t27 -- COMMAND %s",
		s.Path, filePlace)
}
