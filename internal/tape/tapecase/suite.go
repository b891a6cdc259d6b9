// Package tapecase is the life cycle of a tape, for every runtime:
//
//  1. [Suite.Check] refuses a case that cannot have the tape that it names.
//  2. [Suite.Record] makes a draft beside the tape, if the run is to record.
//  3. [Suite.Begin] starts a session: a [Recording] onto that draft, or else a [Replay].
//     For a case with `http`, the session runs the servers.
//  4. The embedded runtime, and no other, also passes a program's outside reads to the
//     session: StartRun, then Add or Answer for each, then EndRun.
//  5. The session's End has the last word on the case's error.
//  6. The draft's Finish replaces the tape, if the engine keeps the recording. The case
//     is then judged by a replay of that.
//
// tri --record and --replay have no suite. They make their own session, for step 4.
//
// A tape without `http` belongs to one run of a program, whose arguments, states and result
// it has. An HTTP tape belongs to a case, with all its steps, and has none of those: the
// transcript judges the output, which depends on the day's ports and stand-ins.
package tapecase

import (
	"context"
	"path"
	"strings"
	"sync"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/tape"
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

// A Mode says what a run does with its cases' tapes.
type Mode struct {
	Record bool // each is recorded anew, and then replayed
	// Command is what records them, such as "go test -gate.record". It is empty for a
	// suite that never does.
	Command string
}

// A Run is one run of a .tri program, as its tape needs to know it.
type Run struct {
	Call        runner.Call
	Program     *runner.File // the call's file, or its project's a/main.tri
	HasBindings bool

	// StartRun may set these.
	Args []string
	Mask tape.Edit // to apply to all that goes into the states and the result
}

// Begin implements runner.Tapes.
func (s *Suite) Begin(ctx context.Context, call runner.Call) (runner.Call, error) {
	call.Select = nil // the tape has the reads and requests of all test blocks
	if d, ok := call.Recording.(*draft); ok {
		return d.begin(call)
	}
	return s.beginReplay(ctx, call)
}

// Check refuses a case that cannot have the tape that it names.
func (s *Suite) Check(f *runner.File, c *casefile.Case) error {
	switch {
	case c.Tape == "" && hasHTTP(c):
		return c.Errorf("http", "`http` needs a `tape` to record on, such as tape = \"NAME.tape\"")
	case c.Tape == "":
		return nil
	case len(c.Steps) > 0 && !hasHTTP(c):
		return c.Errorf("tape", "`tape` cannot be honoured with `steps`: "+
			"a tape without `http` has one run, so make each step a case with its own")
	}
	name, err := nameOf(f, c)
	if err != nil {
		return err
	}
	if cases := s.claimsOf(f)[strings.ToLower(name)]; len(cases) > 1 {
		const format = "%s and %s would share the tape %s: give each case its own"
		return c.Errorf("tape", format, cases[0], cases[1], shownName(f, c))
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
