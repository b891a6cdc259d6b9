package runner

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/diff"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/secret"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// secrets gathers the values that a case's secrets have, in any step.
type secrets struct {
	declared []string
	redact   secret.Names

	mu     sync.Mutex // a runtime may note some from any goroutine
	values []secret.Variable
	known  map[secret.Variable]bool
}

// inherit returns the declared secrets that this process has.
func (s *secrets) inherit(c *casefile.Case) (env []string) {
	s.declared, s.redact = c.Secrets, c.Redact
	for _, name := range s.declared {
		s.add(secret.Variable{Name: name, Value: secret.StandIn(name)}) // which a replay gives a secret that is not set
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// note enters the secrets in env.
func (s *secrets) note(env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if slices.Contains(s.declared, name) {
			s.add(secret.Variable{Name: name, Value: value})
		} else if isInheritedSecret(s.redact, name, value) || secret.IsStandIn(name, value) {
			s.add(secret.Variable{Name: name, Value: value, Guessed: true})
		}
	}
}

// isInheritedSecret leaves out what a header or a test sets, which is in the project's files anyway.
func isInheritedSecret(names secret.Names, name, value string) bool {
	return value != "" && os.Getenv(name) == value && names.InVariable(name, value)
}

func (s *secrets) add(variables ...secret.Variable) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range variables {
		if isBlank(v.Value) || s.known[v] {
			continue
		}
		if s.known == nil {
			s.known = map[secret.Variable]bool{}
		}
		s.known[v], s.values = true, append(s.values, v)
	}
}

// mask returns that of the values so far, which is nil for a case without secrets.
func (s *secrets) mask() *secret.Mask {
	s.mu.Lock()
	defer s.mu.Unlock()
	return secret.NewMask(s.values)
}

// inEnvironment returns the values that rerun.sh can take from its environment.
func (s *secrets) inEnvironment() (secrets []workspace.Secret) {
	for _, v := range s.values {
		if !v.Guessed || os.Getenv(v.Name) == v.Value {
			secrets = append(secrets, workspace.Secret{Name: v.Name, Value: v.Value})
		}
	}
	return secrets
}

// InheritedSecrets returns the call's variables that are secret although the case does not say so.
func (c Call) InheritedSecrets() (found []secret.Variable) {
	for _, entry := range c.Env {
		name := envvar.Name(entry)
		v := secret.Variable{Name: name, Value: envvar.Get(c.Env, name), Guessed: true}
		isNew := !slices.Contains(c.Case.Secrets, name) && !slices.Contains(found, v)
		if isNew && isInheritedSecret(c.Case.Redact, name, v.Value) {
			found = append(found, v)
		}
	}
	return found
}

// Conceal masks further values in all that the case leaves, such as those that a tape has found.
func (c Call) Conceal(variables ...secret.Variable) {
	if c.attempt != nil {
		c.attempt.secrets.add(variables...)
	}
}

// maskReports masks what an attempt has to report beside its output. That is done before
// anything is quoted or shortened, and finds the pieces that a runtime's own cuts have left.
func (a *Attempt) maskReports() {
	if a.mask == nil {
		return
	}
	mask := a.mask.Report
	if err := a.work.MaskLeft(a.mask.Output); err != nil {
		a.Err, a.misbehaved = fmt.Errorf("the kept work directory may contain secrets: %w", err), false
	}
	a.Err = maskError(a.Err, mask)
	for i := range a.Results {
		r := &a.Results[i]
		r.Command, r.Notes, r.Blocks = maskAll(r.Command, mask), maskAll(r.Notes, mask), maskBlocks(r.Blocks, a.mask)
		r.Log, r.CompileErrors, r.Ending.How = mask(r.Log), mask(r.CompileErrors), mask(r.Ending.How)
		if r.Unrecordable != nil {
			masked := *r.Unrecordable
			masked.How = mask(masked.How)
			r.Unrecordable = &masked
		}
		if r.Skip != nil {
			r.Skip.Cause = mask(r.Skip.Cause)
		}
		if r.Rewrite != nil {
			r.Rewrite.Err = maskError(r.Rewrite.Err, mask)
			r.Rewrite.mask(a.mask.Output)
		}
	}
}

func (r *Rewrite) mask(mask func(string) string) {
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

func maskBlocks(blocks []outcome.Block, mask *secret.Mask) []outcome.Block {
	masked := slices.Clone(blocks)
	for i := range masked {
		b := &masked[i]
		b.Name, b.Messages, b.Blocks = mask.Output(b.Name), maskAll(b.Messages, mask.Report), maskBlocks(b.Blocks, mask)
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
