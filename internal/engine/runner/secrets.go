package runner

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
)

// secrets gathers the values that a case's secret variables have, in any step.
type secrets struct {
	names  []string
	values []workspace.Secret
}

// inherit takes the names of the secrets, and returns those that this process has.
func (s *secrets) inherit(names []string) (env []string) {
	s.names = names
	for _, name := range names {
		s.add(name, secret.StandIn(name)) // which a replay gives a secret that is not set
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// note enters the values that the secrets have in env.
func (s *secrets) note(env []string) {
	for _, name := range s.names {
		for _, pair := range env {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				s.add(name, value)
			}
		}
	}
}

func (s *secrets) add(name, value string) {
	// A value that was pasted with its newline is mostly used without.
	lf, crlf := strings.ReplaceAll(value, "\r\n", "\n"), strings.ReplaceAll(value, "\n", "\r\n")
	for _, spelling := range []string{value, strings.TrimSpace(value), lf, crlf} {
		found := workspace.Secret{Name: name, Value: spelling}
		if !isBlank(spelling) && !slices.Contains(s.values, found) {
			s.values = append(s.values, found)
		}
	}
}

// masker returns the function that masks the values, or nil for a case without secrets.
func (s *secrets) masker() func(string) string {
	if len(s.names) == 0 {
		return nil
	}
	var pairs []string
	for _, found := range s.values {
		// Not $NAME, which is also what a shell command prints when it fails to expand the variable.
		pairs = append(pairs, found.Value, "<"+found.Name+">")
	}
	return secret.NewReplacer(pairs...).Replace
}

// maskLines masks each line of the values that have several. A runtime's log may contain a
// diff, which has put a sign before each line, so that the whole value is no longer there.
func (s *secrets) maskLines(log string) string {
	const shortest = 4 // a line such as "}" gives nothing away, and is everywhere
	var pairs []string
	for _, found := range s.values {
		for line := range strings.Lines(found.Value) {
			if line = strings.TrimSpace(line); len(line) >= shortest && line != strings.TrimSpace(found.Value) {
				pairs = append(pairs, line, "<"+found.Name+">")
			}
		}
	}
	return secret.NewReplacer(pairs...).Replace(log)
}

// maskReports masks what an attempt has to report beside its output. That is done
// before anything is quoted or shortened, which would leave a part of a value.
func (a *Attempt) maskReports() {
	mask := a.mask
	if mask == nil {
		return
	}
	a.Err = maskError(a.Err, mask)
	for i := range a.Results {
		r := &a.Results[i]
		r.Command = maskAll(r.Command, mask)
		r.Notes, r.Blocks, r.CompileErrors = maskAll(r.Notes, mask), maskBlocks(r.Blocks, mask), mask(r.CompileErrors)
		r.Log = a.secrets.maskLines(mask(r.Log))
		if r.Skip != nil {
			r.Skip.Cause = mask(r.Skip.Cause)
		}
		if r.Rewrite != nil {
			r.Rewrite.mask(mask)
		}
	}
}

func (r *Rewrite) mask(mask func(string) string) {
	r.Err = maskError(r.Err, mask)
	// The runtime compares the real output, so a masked expectation could never be met.
	// The new content is asked too, since the file may store it quoted, line by line.
	hasSecret := func(text string) bool { return mask(text) != text }
	gaveSecret := func(m outcome.Mismatch) bool { return hasSecret(m.Got) }
	if hasSecret(string(r.Source)) || slices.ContainsFunc(r.Mismatches, gaveSecret) {
		r.Source, r.Err = nil, errors.New("an update does not record this: the case file would contain a secret")
	}
	for i := range r.Mismatches {
		m := &r.Mismatches[i]
		line := m.Diff.Line
		m.Title, m.Want, m.Got = mask(m.Title), mask(m.Want), mask(m.Got)
		m.Diff = diff.Compare(m.Want, m.Got)
		m.Diff.MoveTo(line)
	}
}

func maskAll(texts []string, mask func(string) string) []string {
	masked := slices.Clone(texts)
	for i, text := range masked {
		masked[i] = mask(text)
	}
	return masked
}

func maskBlocks(blocks []outcome.Block, mask func(string) string) []outcome.Block {
	masked := slices.Clone(blocks)
	for i := range masked {
		b := &masked[i]
		b.Name, b.Messages, b.Blocks = mask(b.Name), maskAll(b.Messages, mask), maskBlocks(b.Blocks, mask)
	}
	return masked
}

// A maskedError is still its cause for errors.Is and errors.As.
type maskedError struct {
	text  string
	cause error
}

func (e *maskedError) Error() string { return e.text }
func (e *maskedError) Unwrap() error { return e.cause }

func maskError(err error, mask func(string) string) error {
	var hold *verdict.HoldError
	switch {
	case err == nil:
		return nil
	case errors.As(err, &hold): // a report takes the cause from the field
		return &verdict.HoldError{Cause: mask(hold.Cause)}
	}
	return &maskedError{mask(err.Error()), err}
}
