package golden

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/format/gosource"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/unfit"
)

// Inline fails the test unless got is want. An update, or tri review, rewrites the string literal
// that want came from: an argument, a variable, a constant, the argument of a helper, or a field
// in a table's row.
//
//	for _, tc := range tests {
//		t.Run(tc.name, func(t *testing.T) { golden.Inline(t, render(tc.in), tc.want) })
//	}
//
// The literal is followed through the parameters and results of helpers, also of another package of
// the module. Among several it is the one that has the value, is reached through the callers on the
// stack, and is in the row that gave the subtest its name. If it is not certain which literal that
// is, the test fails, says why, and nothing is changed.
//
// It may be written as literal[1:], or stand in these calls, whose result can be checked without
// running them. Any further arguments must be constant.
//   - github.com/MakeNowJust/heredoc: Doc, D, Docf and Df
//   - github.com/lithammer/dedent: Dedent
//   - fmt: Sprintf
//   - strings: TrimSpace, Trim, TrimLeft, TrimRight, TrimPrefix and TrimSuffix
//
// The file keeps its line ends, and stays formatted if it was. Before it is written it is parsed
// again, and must differ in no other word.
func Inline(t testing.TB, got, want string) { //nolint:thelper // as for New
	t.Helper()
	r, err := thisRun()
	if err != nil {
		t.Error(err)
		return
	}
	c := call{test: t.Name(), want: want}
	runtime.Callers(2, c.stack[:])
	if _, isKnown := r.literals.tests.LoadOrStore(c.test, true); !isKnown {
		r.pending.ClearFailure(testFiles(), c.test)
	}
	var text string
	var waits bool
	if got == want {
		text = r.agrees(c)
	} else {
		text, waits = r.disagrees(t, c, got)
	}
	switch text = strings.TrimSuffix(render.Printable(text), "\n"); {
	case text != "" && waits:
		t.Log(text)
	case text != "":
		r.noteInlineFailure(c.test)
		t.Error(text)
	}
}

// testFiles is where the note of a failure is kept, since its literal may not be known.
func testFiles() string { return filepath.Join(gotest.PackageDir(), "*"+gosource.TestSuffix) }

// noteInlineFailure tells a review of a call that fails and leaves it no change.
func (r *run) noteInlineFailure(test string) {
	_ = r.pending.SaveFailure(testFiles(), test, test, gotest.PackageDir()) // the test reports the failure in any case
}

// A call is one of Inline.
type call struct {
	stack      [16]uintptr
	test, want string
}

func (c *call) describe() gosource.Call {
	described := gosource.Call{Test: c.test, Want: c.want}
	frames := runtime.CallersFrames(c.stack[:])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		described.Stack = append(described.Stack, frame)
	}
	return described
}

// literals is what a run knows of the literals that its calls of Inline come from. The source is
// read once, and only if there is a need, so a run that passes costs next to nothing.
type literals struct {
	tests sync.Map // the names of those that have made a call

	mu     sync.Mutex
	passed map[call]bool // before the source was read; they want their literals as they are

	source  *gosource.Package
	err     error
	claims  map[*gosource.Literal]*claim
	written map[*gosource.File]*rewritten
}

// mostPassed bounds the memory that a fuzz test takes.
const mostPassed = 50_000

// A claim is the value that the calls so far want a literal to have.
type claim struct {
	test     string // of the first
	value    string
	disputed bool
}

// A rewritten is a file that this run has updated.
type rewritten struct {
	values  map[string]string // by the literals' names
	content []byte
}

// load reads the source, unless that has been done.
func (r *run) load() error {
	s := &r.literals
	if s.source != nil || s.err != nil {
		return s.err
	}
	s.source, s.err = gosource.Load(gotest.PackageDir())
	if s.err != nil {
		return s.err
	}
	s.claims, s.written = map[*gosource.Literal]*claim{}, map[*gosource.File]*rewritten{}
	for c := range s.passed {
		r.holdAsIs(s.source.Pick(c.describe()), c.test)
	}
	s.passed = nil
	return nil
}

// agrees notes a call that has passed. It fails after all if another has asked to change its literal.
func (r *run) agrees(c call) (failure string) {
	s := &r.literals
	s.mu.Lock()
	defer s.mu.Unlock()
	if !r.update && r.pending == nil {
		return ""
	}
	// A change that an earlier run has left for this literal is out of date, so that needs the source too.
	if s.source == nil && len(s.passed) < mostPassed && !r.pending.HasAnyIn(gotest.PackageDir()) {
		if s.passed == nil {
			s.passed = map[call]bool{}
		}
		s.passed[c] = true
		return ""
	}
	if r.load() != nil {
		return "" // then nothing can be rewritten either
	}
	return r.holdAsIs(s.source.Pick(c.describe()), c.test)
}

// holdAsIs claims each literal that a passing call may have come from.
func (r *run) holdAsIs(pick *gosource.Pick, test string) (failure string) {
	for _, l := range pick.Literals {
		r.pending.Clear(l.File.Path, l.Name)
		if err := r.claim(l, l.Value, test); err != nil {
			failure += fmt.Sprintf("%s is not recorded: %v\n", placeOf(l), err)
		}
	}
	return failure
}

func placeOf(l *gosource.Literal) string {
	return fmt.Sprintf("%s:%d", filepath.Base(l.File.Path), l.Line())
}

var errTwoValues = errors.New("it is wanted with two values")

// claim enters the value that a test wants for a literal. If another wants another one, neither
// can be trusted, so what was recorded or proposed is taken back.
func (r *run) claim(l *gosource.Literal, value, test string) error {
	first := r.literals.claims[l]
	if first == nil {
		first = &claim{test: test, value: value}
		r.literals.claims[l] = first
	}
	if first.value == value && (!first.disputed || value == l.Value) {
		return nil
	}
	first.disputed = true
	r.pending.Clear(l.File.Path, l.Name)
	why := fmt.Errorf("%w, here and in %s; give each call its own literal", errTwoValues, first.test)
	return errors.Join(why, r.rewrite(l, l.Value))
}

// disagrees reports a call whose strings differ, and stages its result if the literal can be rewritten.
func (r *run) disagrees(t testing.TB, c call, got string) (text string, waits bool) { //nolint:thelper // no position
	s := &r.literals
	s.mu.Lock()
	defer s.mu.Unlock()
	described := c.describe()
	l, value, err := r.find(described, got)
	mismatch := mismatchOf(described, l, got)
	out := outcome.Outcome{Mismatches: []outcome.Mismatch{mismatch}}
	if err != nil {
		rerun, _, _ := strings.Cut(rerunLines(t), "\n")
		return fmt.Sprintf("%san update does not record this: %v\n%s", render.Outcome(&out), err, rerun), false
	}
	edit := l.Edit(value)
	edit.Case, edit.Sources = c.test, s.source.Others()
	out.Edits = []change.Edit{edit}
	like := outcome.LikenessesOf(out.Mismatches, false)[0]
	rerun := rerunLines(t)
	waits = r.update || r.pending != nil
	if waits {
		keep := func(passed bool) error { return r.keepLiteral(l, edit, passed) }
		r.stage(t, result{shown: placeOf(l), edit: edit, like: like, keep: keep})
		rerun += "review: " + r.reporter.Review + "\n"
	}
	if r.update {
		return "", true
	}
	return r.report(placeOf(l), &out, &like, rerun), waits
}

// find returns the literal of a call, if that is known, and the value that would give got.
// An error says why it may not be given that.
func (r *run) find(c gosource.Call, got string) (l *gosource.Literal, value string, err error) {
	// 1. The source must be there, as it was compiled.
	if err := r.load(); err != nil {
		return nil, "", fmt.Errorf("the test's source cannot be read: %w", err)
	}
	pick := r.literals.source.Pick(c)
	l, value, err = pick.Rewrite(got)
	err = cmp.Or(checkCompiled(pick.Files), err)
	// 2. The result must be the same in a later run.
	isGiven := func(text string) bool { return strings.Contains(c.Want, text) }
	if now := unfit.PresentTime(got, gotest.Started(), gotest.Now(), isGiven); now != nil && err == nil {
		err = fmt.Errorf("%q is the present time, so a later run would fail", now.Text)
	}
	// 3. A call that is refused may mean any of its literals, so no other call changes one of them.
	if err != nil {
		r.holdAsIs(pick, c.Test)
		return l, "", err
	}
	// 4. Every other call of this literal must want the same.
	return l, value, r.claim(l, value, c.Test)
}

// checkCompiled returns an error if a file was saved after the test was built, since its lines
// may then be other ones than the stack names.
func checkCompiled(files []*gosource.File) error {
	for _, f := range files {
		if f.Saved.After(buildTime()) {
			return fmt.Errorf("%s was saved after the test was built; run it again", filepath.Base(f.Path))
		}
	}
	return nil
}

// buildTime returns when the test binary was linked, or else when it started.
var buildTime = sync.OnceValue(func() time.Time {
	binary, _ := os.Executable() // without it there is no file
	if info, err := os.Stat(binary); err == nil {
		return info.ModTime()
	}
	return gotest.Started()
})

func mismatchOf(c gosource.Call, l *gosource.Literal, got string) outcome.Mismatch {
	const noun = "the expected text"
	if l == nil {
		m := outcome.Differs(path.Base(c.Stack[0].File), noun, 1, c.Want, got)
		m.Diff.Line = c.Stack[0].Line
		return m
	}
	first, isRaw := l.FirstLine(c.Want)
	m := outcome.Differs(filepath.Base(l.File.Path), noun, first, c.Want, got)
	if !isRaw {
		m.Diff.Line = first
	}
	return m
}

// keepLiteral records a literal's new value, or leaves it for review.
func (r *run) keepLiteral(l *gosource.Literal, edit change.Edit, passed bool) error {
	r.literals.mu.Lock()
	defer r.literals.mu.Unlock()
	r.pending.Clear(edit.Path, edit.Part)
	switch {
	case r.literals.claims[l].disputed:
		return errTwoValues
	case !passed:
		return errTestFailed
	case !r.update:
		return r.pending.Save(&edit)
	}
	return r.rewrite(l, edit.New)
}

// rewrite gives a literal a value in its file. Each time, all of the run's values go into the file as it
// was first read, of which the stacks speak.
func (r *run) rewrite(l *gosource.Literal, value string) error {
	before := r.literals.written[l.File]
	if before == nil {
		before = &rewritten{values: map[string]string{}, content: l.File.Content}
	}
	now, isWritten := before.values[l.Name]
	if !isWritten {
		now = l.Value
	}
	if now == value {
		return nil
	}
	values := maps.Clone(before.values)
	values[l.Name] = value
	content, err := l.File.With(values)
	if err != nil {
		return err
	}
	edit := change.WholeEdit(l.File.Path, before.content, content)
	if err := change.Apply(change.WholeFile{}, []change.Edit{edit}); err != nil {
		return err
	}
	r.literals.written[l.File] = &rewritten{values, content}
	return nil
}
