package golden

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/gotest"
	"github.com/trigate/trigate/internal/gotest/plugin"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/unfit"
	"github.com/trigate/trigate/internal/sys/disk"
)

const noun = "the golden file"

// A run is what the assertions of a test binary share.
type run struct {
	dir      string // of the package, whose Go files are inputs of each result
	update   bool
	pending  *change.Store
	reporter *render.Reporter
	ledger   *change.Ledger

	mu    sync.Mutex
	files map[string]*file // by absolute path
	tests sync.Map         // from the keyOf a running test to its *test

	inputs   change.Inputs
	literals literals
}

// readSettings also takes goldie's variable, which a flag or our own outranks.
func readSettings() (plugin.Settings, error) {
	read, err := plugin.ReadSettings()
	_, hasFlag := gotest.GivenFlag(settings.Update.GoFlag)
	if !hasFlag && os.Getenv(settings.Update.Variable) == "" {
		read.Update = isTrue(os.Getenv("GOLDIE_UPDATE"))
	}
	return read, err
}

func isTrue(text string) bool {
	return slices.Contains([]string{"1", "t", "true"}, strings.ToLower(text))
}

var thisRun = sync.OnceValues(func() (*run, error) {
	settings, err := readSettings()
	if settings.Update {
		gotest.ForbidCaching() // a cached pass would write nothing
	}
	return &run{
		update: settings.Update, pending: settings.Store(), reporter: settings.Reporter(),
		dir: gotest.PackageDir(), ledger: &plugin.Ledger, files: map[string]*file{},
	}, err
})

// A file is a golden file that an assertion has named.
type file struct{ mu sync.Mutex }

var errDisputed = errors.New("assertions give it different content")

// An assertion is one comparison.
type assertion struct {
	t          testing.TB
	g          *Goldie
	template   *templated // nil if the file is no template
	shown, abs string     // the file
	local      string     // its path in the fixture directory
	got        []byte
	isJSON     bool
	waits      bool // for the end of its test
}

// check makes an assertion, and returns why it fails, or "". If the result is one to record, it
// logs that, and leaves the verdict to the test's end.
func (g *Goldie) check(a *assertion, name string) (failure string) {
	r, err := thisRun()
	if err != nil {
		return err.Error()
	}
	defer gotest.WatchInputs()
	err = g.prepare(a, name)
	if err == nil {
		err = a.asFile()
	}
	var text string
	if err == nil {
		text = r.judge(a)
	} else {
		text = err.Error()
	}
	text = strings.TrimSuffix(render.Printable(text), "\n")
	if hasFile := a.abs != ""; hasFile && !a.waits && text != "" {
		r.noteFailure(a.abs, a.t.Name())
	}
	if !a.waits {
		return text
	}
	if text != "" {
		a.t.Helper()
		a.t.Log(text)
	}
	return ""
}

// prepare gives an assertion its file, and scrubs its result.
func (g *Goldie) prepare(a *assertion, name string) error {
	a.g, a.local = g, filepath.Join(".", g.testDirs(a.t), name+g.suffix)
	if !filepath.IsLocal(filepath.Join(".", name+g.suffix)) || !filepath.IsLocal(a.local) {
		dir := filepath.Join(g.dir, g.testDirs(a.t))
		return fmt.Errorf("the name %q leads out of the directory %s, or Windows reserves it", name, dir)
	}
	a.shown = filepath.Join(g.dir, a.local)
	a.abs = disk.From(gotest.PackageDir(), a.shown)
	if gotest.Caching() && !filepath.IsLocal(a.shown) && !gotest.InModule(a.abs) {
		gotest.Track(a.abs)
	}

	got := a.got
	if len(g.scrubs) > 0 {
		a.got = []byte(g.scrubs.Apply(string(got)))
	}
	patterns := slices.Collect(g.scrubs.Patterns)
	isGone := unfit.IsBlank(string(a.got)) || slices.ContainsFunc(patterns, unfit.MatchesEverything)
	if len(g.scrubs) > 0 && isGone && !unfit.IsBlank(string(got)) {
		return fmt.Errorf("%s: a scrub removed all the content, so nothing would be checked; narrow its pattern", a.shown)
	}
	return nil
}

// asFile turns the result into what the file should contain, where a template or an EqualFn
// makes that something else. If the file fits the result, it is what the file has.
func (a *assertion) asFile() error {
	if a.template == nil && a.g.equal == nil {
		return nil
	}
	stored, err := change.Read(a.abs)
	switch {
	case err != nil:
		return fmt.Errorf("%s cannot be read: %w", a.shown, err)
	case a.template != nil:
		a.got, err = a.template.fit(a, stored)
		return err
	case stored != nil && a.g.equal(a.got, stored):
		a.got = stored
	case !a.g.equal(a.got, a.got):
		return fmt.Errorf("%s: the function of WithEqualFn rejects the result, and would even if it were recorded",
			a.shown)
	}
	return nil
}

func (r *run) judge(a *assertion) (failure string) {
	r.mu.Lock()
	f := r.files[a.abs]
	if f == nil {
		f = new(file)
		r.files[a.abs] = f
		r.pending.ClearFailure(a.abs, "")
	}
	r.mu.Unlock()

	f.mu.Lock()
	defer f.mu.Unlock()
	if rival := r.ledger.Want(a.abs, string(a.got), a.t.Name()); rival != nil {
		return r.dispute(rival, a)
	}
	want, err := change.Read(a.abs)
	if err != nil || want == nil { // Windows does not even look for a name that it refuses
		if err := checkPortable(strings.TrimSuffix(a.abs, a.local), a.local); err != nil {
			return fmt.Sprintf("%s is missing, and cannot be recorded: %v", a.shown, err)
		}
	}
	switch {
	case err != nil:
		return fmt.Sprintf("%s cannot be read: %v", a.shown, err)
	case want != nil && bytes.Equal(want, a.got):
		r.pending.Clear(a.abs, "")
		return ""
	case r.ledger.Disputed(a.abs) != nil:
		return a.shown + ": assertions give this file different content, so it is not recorded"
	}
	return r.differs(f, a, want)
}

// dispute fails an assertion that gives a file other content than an earlier one did.
// Neither can be trusted, so what the earlier one recorded or proposed is taken back.
func (r *run) dispute(rival *change.Wish, a *assertion) (failure string) {
	failure = fmt.Sprintf("%s: an assertion of %s gave this file other content; "+
		"give each its own name, or replace what varies with WithScrub\n", a.shown, rival.By)
	r.pending.Clear(a.abs, "")
	r.pending.Clear(rival.Path, "")
	if err := r.ledger.Dispute(a.abs, errDisputed); err != nil {
		failure += fmt.Sprintf("its update cannot be taken back: %v\n", err)
	}
	if want, _ := change.Read(a.abs); want != nil && !bytes.Equal(want, a.got) {
		m := a.mismatch(want)
		failure += render.Mismatch(&m)
	}
	return failure
}

func (a *assertion) mismatch(want []byte) outcome.Mismatch {
	if want == nil {
		return outcome.Mismatch{File: a.shown, Noun: noun, Missing: outcome.NoFile, Got: string(a.got)}
	}
	return outcome.Differs(a.shown, noun, 1, string(want), string(a.got))
}

// differs reports a file that is missing or differs, and stages the result for an update or a review.
func (r *run) differs(f *file, a *assertion, want []byte) (failure string) {
	got := append([]byte{}, a.got...) // empty content is still a file
	edit := change.WholeEdit(a.abs, want, got)
	edit.Case = a.t.Name()
	out := outcome.Outcome{
		Mismatches: []outcome.Mismatch{a.mismatch(want)},
		Update:     outcome.Update{Edits: []change.Edit{edit}},
	}
	like := outcome.LikenessesOf(out.Mismatches, false)[0]
	isGiven := func(text string) bool { return bytes.Contains(want, []byte(text)) }
	if now := unfit.PresentTime(string(got), gotest.Started(), gotest.Now(), isGiven); now != nil {
		return fmt.Sprintf("%s is not recorded: %q is the present time, so a later run would fail; add this option:\n"+
			"    golden.WithScrub(`%s`, \"<TIME>\")", a.shown, now.Text, now.Pattern)
	}
	staged := result{shown: a.shown, edit: edit, like: like, keep: func(passed bool) error {
		return r.keep(a, f, edit, passed)
	}}
	if r.update {
		a.waits = true
		r.stage(a.t, staged)
		return ""
	}

	rerun := rerunLines(a.t)
	if bytes.Equal(bytes.ReplaceAll(want, []byte("\r\n"), []byte("\n")), got) && want != nil {
		return fmt.Sprintf("%s has CRLF where the result has LF, and is otherwise equal: "+
			"git has probably converted it on checkout; add the line `%s -text` to .gitattributes, "+
			"and check it out again\n%s", a.shown, attributePattern(a.shown), rerun)
	}
	if r.pending != nil {
		a.waits = true
		r.stage(a.t, staged)
		rerun += "review: " + r.reporter.Review + "\n"
	}
	if a.isJSON {
		out.Notes = []string{strings.Join(jsonDifferences(want, got), "\n")}
	}
	if a.g.diff != nil {
		out.Notes = append(out.Notes, a.g.diff(string(got), string(want)))
	}
	return r.report(a.shown, &out, &like, rerun)
}

// report returns the words for a difference, which are few if earlier ones were like it.
func (r *run) report(shown string, out *outcome.Outcome, like *outcome.Likeness, rerun string) string {
	text, whole := r.reporter.Case(shown, out)
	switch {
	case whole:
		return text + rerun
	case text == "": // nothing runs after the last test that could list the groups
		return fmt.Sprintf("%s differs as earlier ones do: %s", shown, render.Likeness(like))
	}
	return shown + ":\n" + text
}

// attributePattern returns a pattern of .gitattributes that covers a file and its like.
func attributePattern(path string) string {
	if ext := filepath.Ext(path); ext != "" {
		return "*" + ext
	}
	return "**/" + filepath.Base(filepath.Dir(path)) + "/**"
}

func rerunLines(t testing.TB) string { //nolint:thelper // it prints no position
	lines := plugin.Rerun{Pattern: testname.Exactly(t.Name()), Fix: "-update"}.String()
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		return strings.ReplaceAll(lines, " -run ", " -run '^$' -bench ")
	}
	return lines
}
