// Package tapecase serves the key `tape` for every runtime: it finds and checks a
// case's tape, keeps its secrets off it, and records or replays its `http`. The
// outside reads of a .tri program are left to the embedded runtime.
package tapecase

import (
	"path"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
)

// A Suite serves the tapes of one run of a suite. It implements runner.Tapes.
type Suite struct {
	Mode Mode

	mu     sync.Mutex
	claims map[string]claims // by suite directory
}

// claims has, for each tape of a suite, the cases that name it. The keys are in
// lower case, since some file systems confuse names that differ only in that.
type claims map[string][]string

// HasHTTP reports whether c's tape is an HTTP tape.
func HasHTTP(c *casefile.Case) bool { return len(c.Extra().HTTP) > 0 }

// Check refuses a case that cannot have the tape that it names.
func (s *Suite) Check(f *runner.File, c *casefile.Case) error {
	switch {
	case c.Tape == "" && HasHTTP(c):
		return c.Errorf("http", "`http` needs a `tape` to record on, such as tape = \"NAME.tape\"")
	case c.Tape == "":
		return nil
	case len(c.Steps) > 0 && !HasHTTP(c):
		return c.Errorf("tape", "`tape` cannot be honoured with `steps`: a tape without `http` has one run, so make each step a case with its own")
	}
	name, err := Name(f, c)
	if err != nil {
		return err
	}
	if cases := s.claimsOf(f)[strings.ToLower(name)]; len(cases) > 1 {
		return c.Errorf("tape", "%s and %s would share the tape %s: give each case its own", cases[0], cases[1], Shown(f, c))
	}
	return nil
}

// claimsOf returns the claims in f's suite, which are looked for only once. Every case
// counts, since one that does not run may still pin a tape.
func (s *Suite) claimsOf(f *runner.File) claims {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found, known := s.claims[f.Root]; known {
		return found
	}
	found := claims{}
	for id, c := range f.Suite {
		if c.Tape != "" {
			name := strings.ToLower(path.Join(path.Dir(id.Path), c.Tape))
			found[name] = append(found[name], id.String())
		}
	}
	if s.claims == nil {
		s.claims = map[string]claims{}
	}
	s.claims[f.Root] = found
	return found
}
