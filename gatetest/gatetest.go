// Package gatetest makes go test run case files and check each against its transcript:
// the exact exit status, stderr and stdout.
//
//	func TestGate(t *testing.T) { gatetest.Run(t, gatetest.Suite{}) }
//
// runs every .tri case under testdata as a subtest, and go test -update records
// the transcripts. A Suite with another Runtime does the same for any program or
// Go function.
//
// Nothing is green without evidence: a suite that runs no case fails, and so does
// a case without a transcript, a transcript without a case, and a case that this
// host cannot run, which is called a hold.
//
// # Flags
//
// Each flag has a variable, for go test ./..., where a package that does not
// import this one would reject the flag.
//
//	-update             GATE_UPDATE=1   record transcripts
//	-gate.prune         GATE_PRUNE=1    remove orphaned transcripts and blocks
//	-gate.hold=skip     GATE_HOLD       report a hold as a skip
//	-gate.profile=deep  GATE_PROFILE    also run battery and provisioned cases
//	-gate.shard=2/8     GATE_SHARD      run a stable slice of the cases
//	-gate.keep          GATE_KEEP=1     keep failed cases, each with a script that reruns it
//	-gate.coverdir=DIR  GATE_COVERDIR   write LCOV for .tri modules
//	-gate.record        GATE_RECORD=1   record the cases' tapes anew
//	-gate.pending=DIR   GATE_PENDING    where changes wait for tri review, or off
//	-gate.timeout=5m    GATE_TIMEOUT    override every time-out; 0 for none
//	-gate.list          GATE_LIST=1     list the selected cases, and run none
package gatetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/format"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/format/raw"
	"github.com/trigate/trigate/internal/gotest/subtests"
	"github.com/trigate/trigate/internal/result/normalize"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A Suite says where the cases are and what runs them. The zero Suite is every
// .tri case under testdata, in the embedded runtime.
type Suite struct {
	// Dir is the suite's directory; the default is testdata.
	Dir string
	// Match and Ignore are globs from Dir, in which ** crosses directories. Match
	// defaults to **/*.tri, or under console.Shell to every Markdown file.
	Match, Ignore []string
	// Headers set keys for the files that match, in their order and under each
	// file's own header. They serve files that must not change.
	Headers []Header
	// Runtime runs each case; the default is Tri{}.
	Runtime Runtime
	// Golden names raw files that have each case's output and status, in place of transcripts.
	Golden Golden
	// Variant names another set of transcripts for the same cases: NAME@VARIANT.expected.
	Variant string
	// NoUpdate keeps -update, -gate.prune and -gate.record from this suite, to check a
	// second engine against the transcripts that another suite records.
	NoUpdate bool

	// Env has entries NAME=value, or NAME to inherit the test's own. They
	// override the defaults, and a header's env overrides them.
	Env []string
	// Inputs are copied for every case as a header's inputs are, but are named from Dir.
	Inputs []string
	// Scrub replaces what varies in the output, before a header's rules do.
	Scrub []Scrub
	// Setup is called before each run of a case, once for all its steps. It may
	// change Args, Env and Stdin, and start servers. In a case with steps, Args
	// is the one word "{args}", which stands for each step's own, and a Stdin that
	// it sets is shared by the steps that have none.
	Setup func(*Invocation) error
	// PipeFile makes the case file standard input.
	PipeFile bool
	// InPlace runs each case in its own directory instead of a fresh one. It excludes
	// a header's files and outputs.
	InPlace bool

	// Timeout bounds each case; the default is one minute, and a negative one
	// is none. No case runs past the test's deadline.
	Timeout time.Duration
	// MemoryCeiling bounds each process, in bytes; the default is 4 GiB, and a
	// negative one is none.
	MemoryCeiling int64
	// Parallel is the number of cases that run at once; the default is go test's -parallel.
	Parallel int
	// Pools gives the depth of each pool of which more than one case may run at once.
	Pools map[string]int
}

// A Header sets keys of a case file's header from outside the file. Its scrub,
// expect, secrets, redact and requires add to what others set, and its env is merged;
// for any other key the last value counts.
type Header struct {
	// Match has globs from the suite's Dir, each of which must match a case file.
	// Without any, the Header is for every file.
	Match []string
	// Text is what would stand between the header's braces, such as `timeout = 5s`.
	Text string
}

// A Golden names the files in which a corpus has its expectations, byte for byte. Each is a slash path
// from the case's directory, in which {file} is the case file's name and {stem} is that without its
// extension. A missing file means no output, or the status 0, but a case needs at least one. A stream
// without a pattern must be empty, and without Exit the status must be 0, or fit the case's kind.
type Golden struct{ Stdout, Stderr, Exit string }

// A Scrub replaces each match of the regular expression Pattern by the literal With.
type Scrub struct{ Pattern, With string }

// Run runs the suite's cases as subtests of t, named PATH/CASE, and returns when
// all have ended. On an interrupt it ends what the cases started, and then the
// test binary.
//
// A suite fails if -run names its test and selects none of its cases, so give each
// of several suites a test or a subtest of its own.
func Run(t *testing.T, s Suite) {
	t.Helper()
	ctx, stop := proc.OnInterrupt(t.Context())
	defer stop()
	cases, err := subtests.New(t)
	if err != nil {
		cases.Conclude(engine.Summary{}, err)
		return
	}
	summary, err := s.run(ctx, t, cases)
	proc.Reraise(ctx)
	cases.Conclude(summary, err)
}

func (s *Suite) run(ctx context.Context, t *testing.T, cases *subtests.Suite) (summary engine.Summary, err error) {
	t.Helper()
	if deadline, ok := t.Deadline(); ok {
		// Leave time to end the processes and report, which go test's own panic would not.
		margin := min(max(time.Until(deadline)/10, 300*time.Millisecond), 10*time.Second)
		var cancel context.CancelFunc
		cause := errors.New("go test's -timeout is about to expire")
		ctx, cancel = context.WithDeadlineCause(ctx, deadline.Add(-margin), cause)
		defer cancel()
	}
	session, err := newSession(ctx, t.Name(), cases.Settings)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, session.close()) }()
	cfg, err := s.config(session)
	if err != nil {
		return summary, err
	}
	if err := cases.Configure(cfg); err != nil {
		return summary, err
	}
	_, cases.LoadsModules = session.embedded()
	if cases.Settings.List {
		return cases.Run(ctx)
	}
	session.trackSuite(cfg)
	summary, err = cases.Run(ctx)
	return summary, errors.Join(err, session.writeCoverage(cfg))
}

// config turns a Suite into the engine's terms.
func (s *Suite) config(session *session) (cfg *engine.Config, err error) {
	cfg = &engine.Config{
		Dir: cmp.Or(s.Dir, "testdata"), Match: s.Match, Ignore: s.Ignore, Timeout: s.Timeout,
		NoUpdate: s.NoUpdate, Parallel: s.Parallel, Pools: s.Pools, Ready: session.awaitBuilds,
		Run: runner.Options{
			Env: inherit(s.Env), Inputs: s.Inputs, PipeFile: s.PipeFile, InPlace: s.InPlace,
			MemoryCeiling: s.MemoryCeiling,
		},
	}
	cfg.Format, err = s.format()
	if err := errors.Join(err, cfg.Validate()); err != nil {
		return nil, err
	}
	for _, h := range s.Headers {
		cfg.Headers = append(cfg.Headers, engine.Header(h))
	}
	for _, rule := range s.Scrub {
		pattern, err := regexp.Compile(rule.Pattern)
		if err != nil {
			return nil, fmt.Errorf("in Suite.Scrub: %w", err)
		}
		cfg.Scrub = append(cfg.Scrub, normalize.Literal(pattern, rule.With))
	}
	if s.Setup != nil {
		cfg.Run.Setup = func(call runner.Call) (runner.Call, error) {
			inv := session.invocation(call)
			err := s.Setup(inv)
			return inv.call(), err
		}
	}
	if err := s.useRuntime(session, cfg); err != nil {
		return nil, err
	}
	return cfg, s.check(session)
}

// format returns where the suite has its expectations, unless its runtime has a place of its own.
func (s *Suite) format() (format.Format, error) {
	if s.Golden == (Golden{}) {
		return beside.New(s.Variant)
	}
	files, err := raw.New(s.Golden.Stdout, s.Golden.Stderr, s.Golden.Exit)
	if s.Variant != "" {
		err = errors.New("the suite's Variant cannot be honoured: under Golden, give the patterns other names")
	}
	return files, err
}

// check refuses a setting that would have no effect.
func (s *Suite) check(session *session) error {
	_, embedded := session.embedded()
	_, isFunc := session.inner.(Func)
	switch {
	case isFunc && s.MemoryCeiling > 0:
		return errors.New("the suite's MemoryCeiling cannot be honoured: " +
			"a Func runs in the test's own process; use Build")
	case embedded && len(s.Inputs) > 0:
		return errors.New("the suite's Inputs cannot be honoured: the embedded runtime has no work directory")
	}
	return nil
}

func inherit(env []string) (pairs []string) {
	for _, entry := range env {
		if strings.Contains(entry, "=") {
			pairs = append(pairs, entry)
		} else if value, ok := os.LookupEnv(entry); ok {
			pairs = append(pairs, entry+"="+value)
		}
	}
	return pairs
}
