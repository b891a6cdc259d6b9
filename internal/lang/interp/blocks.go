package interp

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/result/verdict"
)

// maxFailures is how many failure lines one block keeps, for an assertion in a loop.
const maxFailures = 100

// tests is what a machine knows of test blocks and failed assertions.
type tests struct {
	root  scope // all that is outside any block
	scope *scope

	notes       []string
	differences int
	assertions  int64 // how many have run, hard or soft
	loading     bool  // a module's top level is running, whose tests are not this case's
	mainFailed  bool  // a bool main gave false
	inFixture   bool
	ranLeaf     bool // a block ran that has no others inside
}

// A scope is a block that is running.
type scope struct {
	outer         *scope
	path          []string
	before, after []value         // the fixtures that it has declared so far
	declared      map[string]bool // its blocks, as go test spells them, whether they ran or not

	asserted bool // its body has, as opposed to its fixtures
	failures int  // its own
	messages []string
	blocks   []verdict.Block
}

func (s *scope) failed() bool {
	hasFailed := func(b verdict.Block) bool { return b.Verdict == verdict.Fail }
	return s.failures > 0 || slices.ContainsFunc(s.blocks, hasFailed)
}

// record fails the current block, or else the case. The detail is for reports only.
func (m *machine) record(line, detail string) error {
	s := m.scope
	s.failures++
	switch {
	case s.failures > maxFailures+1:
		return nil
	case s.failures > maxFailures:
		line, detail = fmt.Sprintf("more than %d failures: the rest are left out", maxFailures), ""
	}
	// A source test reports each block by itself. Any other run has only its stderr.
	if m.SourceTest && s.outer != nil {
		s.messages = append(s.messages, line)
		if detail != "" {
			s.messages = append(s.messages, detail)
		}
		return m.keep(len(line) + len(detail))
	}
	if detail != "" {
		m.notes = append(m.notes, line+"\n"+detail)
	}
	// The block is named once, above its first failure.
	if s.outer != nil && s.failures == 1 {
		line = "--- FAIL: " + oneLine(strings.Join(s.path, "/")) + "\n" + line
	}
	return write(m.Stderr, line+"\n")
}

func (m *machine) addFixture(op check.Op, body value) error {
	if m.loading { // a module's fixtures are for its own tests
		return m.spend(valueSize)
	}
	switch s := m.scope; {
	case m.inFixture:
		return faultf(diag.TestBlock, "a fixture cannot declare a fixture")
	case op == check.BeforeEach:
		s.before = append(s.before, body)
	default:
		s.after = append(s.after, body)
	}
	return m.spend(valueSize)
}

// test runs a block there and then. A fault ends only the block; any other error,
// a hold among them, ends the case.
func (m *machine) test(name string, body *closure) error {
	// A module's tests run only when that file is the case.
	if m.loading {
		return nil
	}
	outer := m.scope
	if err := m.claim(name); err != nil {
		return err
	}
	s := &scope{outer: outer, path: append(slices.Clip(outer.path), name)}
	// After the claim, so that a name that is used twice faults under any selection.
	if m.Select != nil && !m.Select(s.path) {
		return nil
	}
	start := time.Now()
	m.scope = s
	err := m.runBlock(body)
	vacuous := false
	if err == nil && !s.asserted && s.declared == nil && !s.failed() {
		vacuous, err = m.noAssertion(body.fn)
	}
	m.scope = outer
	m.ranLeaf = m.ranLeaf || s.declared == nil

	block := verdict.Block{
		Name: name, Verdict: verdict.Pass, Messages: s.messages, Elapsed: time.Since(start),
		Vacuous: vacuous, Blocks: s.blocks,
	}
	if cause, held := verdict.Held(err); held {
		block.Verdict, block.Messages = verdict.Hold, append(block.Messages, cause)
	} else if err != nil {
		block.Verdict, block.Messages = verdict.Fail, append(block.Messages, "did not end: "+err.Error())
	}
	if s.failed() { // last, as a failure outranks a hold
		block.Verdict = verdict.Fail
	}
	outer.blocks = append(outer.blocks, block)
	return err
}

// claim enters a block among those of the current scope.
func (m *machine) claim(name string) error {
	s, spelling := m.scope, testname.Spell(name)
	switch {
	case m.inFixture:
		return faultf(diag.TestBlock, "a fixture cannot declare a test")
	case name == "":
		return faultf(diag.TestBlock, "a test's name cannot be empty")
	case strings.Contains(name, "/"):
		return faultf(diag.TestBlock, "the test name %s holds `/`, which go test reads as a subtest", quote(name))
	case s.declared[spelling]:
		return faultf(diag.TestBlock, "there is already a test here that go test spells as %s", quote(spelling))
	case len(s.path) >= literal.MaxDepth:
		return faultf(diag.Depth, "test blocks are nested deeper than the limit of %d", literal.MaxDepth)
	case s.declared == nil:
		s.declared = map[string]bool{}
	}
	s.declared[spelling] = true
	return m.keep(2 * (entrySize + len(name)))
}

func (m *machine) runBlock(body *closure) error {
	outer := m.scope.outer
	err := m.setUp(outer)
	if err == nil {
		before := m.assertions
		err = m.call(body.fn, body.cells)
		m.scope.asserted = m.assertions > before
	}
	err = m.catchFault(err)
	// Tear-down runs innermost first, and also after a fault or a hold.
	for s := outer; s != nil; s = s.outer {
		for _, after := range slices.Backward(s.after) {
			if _, held := verdict.Held(err); err != nil && !held {
				return err // out of time, memory or output, so no more code can run
			}
			if fixtureErr := m.catchFault(m.fixture(after.closure())); fixtureErr != nil {
				err = fixtureErr
			}
		}
	}
	return err
}

// catchFault makes a fault a failure of the current block.
func (m *machine) catchFault(err error) error {
	if f := asFault(err); f != nil {
		return m.record(f.report(), "")
	}
	return err
}

// setUp runs the before_each of s and of the scopes around it, outermost first.
func (m *machine) setUp(s *scope) error {
	if s == nil {
		return nil
	}
	err := m.setUp(s.outer)
	for i := 0; i < len(s.before) && err == nil; i++ {
		err = m.fixture(s.before[i].closure())
	}
	return err
}

func (m *machine) fixture(body *closure) error {
	m.inFixture = true
	err := m.call(body.fn, body.cells)
	m.inFixture = false
	return err
}
