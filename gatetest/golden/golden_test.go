package golden

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/result/render"
)

// A fakeT has only the methods that an assertion may need of any testing.TB.
type fakeT struct {
	testing.TB
	name     string
	mu       sync.Mutex
	failures []string
	failed   bool
	cleanups []func()
}

func (t *fakeT) Name() string { return t.name }
func (t *fakeT) Helper()      {}

func (t *fakeT) Failed() bool     { return t.failed }
func (t *fakeT) Fail()            { t.failed = true }
func (t *fakeT) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *fakeT) Error(args ...any) {
	t.Log(args...)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = true
}

func (t *fakeT) Log(args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failures = append(t.failures, fmt.Sprint(args...))
}

func (t *fakeT) Fatal(args ...any) {
	t.Error(args...)
	runtime.Goexit()
}

// A sandbox is a fixture directory, with a store of pending changes.
type sandbox struct {
	t          *testing.T
	dir, store string
}

func newSandbox(t *testing.T) *sandbox {
	t.Helper()
	original := thisRun
	t.Cleanup(func() { thisRun = original })
	return &sandbox{t, t.TempDir(), t.TempDir()}
}

// run runs body as a test binary of its own would. Its failures must have each of
// the texts, and without a text it must pass.
func (s *sandbox) run(update bool, options []Option, body func(testing.TB, *Goldie), texts ...string) {
	s.t.Helper()
	r := &run{
		update: update, pending: change.Open(s.store, s.dir), reporter: &render.Reporter{Review: "tri review"},
		dir: s.dir, ledger: new(change.Ledger), files: map[string]*file{},
	}
	thisRun = func() (*run, error) { return r, nil }
	fake := &fakeT{TB: s.t, name: "TestX/sub/deep"}
	var wg sync.WaitGroup
	wg.Go(func() { body(fake, New(fake, append([]Option{WithFixtureDir(s.dir)}, options...)...)) })
	wg.Wait()
	for _, cleanup := range fake.cleanups {
		cleanup()
	}
	if fake.failed != (len(texts) > 0) {
		s.t.Errorf("failed = %v, with the texts %q", fake.failed, texts)
	}
	all := strings.Join(fake.failures, "\n")
	if len(texts) == 0 && all != "" {
		s.t.Errorf("it failed:\n%s", all)
	}
	for _, text := range texts {
		if !strings.Contains(all, text) {
			s.t.Errorf("no %q in:\n%s", text, all)
		}
	}
}

const absent = "<absent>"

func (s *sandbox) has(name, want string) {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if errors.Is(err, os.ErrNotExist) {
		data = []byte(absent)
	}
	if string(data) != want {
		s.t.Errorf("%s has %q, want %q", name, data, want)
	}
}

func (s *sandbox) write(name, content string) {
	s.t.Helper()
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o666); err != nil {
		s.t.Fatal(err)
	}
}

func (s *sandbox) hasPending(want int) {
	s.t.Helper()
	if files, _ := filepath.Glob(filepath.Join(s.store, "*", "*", "*"+change.Ext)); len(files) != want {
		s.t.Errorf("%d changes are pending, want %d", len(files), want)
	}
}

// gives returns a test that asserts each pair of a name and a content.
func gives(pairs ...string) func(testing.TB, *Goldie) {
	return func(tb testing.TB, g *Goldie) { //nolint:thelper // it is a test
		for i := 0; i < len(pairs); i += 2 {
			g.Assert(tb, pairs[i], []byte(pairs[i+1]))
		}
	}
}

func givesJSON(value any) func(testing.TB, *Goldie) {
	return func(tb testing.TB, g *Goldie) { g.AssertJson(tb, "x", value) } //nolint:thelper // it is a test
}

func TestLifeOfAFile(t *testing.T) {
	s := newSandbox(t)
	s.run(false, nil, gives("a/x", "one\n", "empty", ""), "x.golden: the golden file is missing", "empty.golden: the golden file is missing",
		"-run '^TestX$/^sub$/^deep$' -update", "review: tri review")
	s.has("a/x.golden", absent)
	s.hasPending(2)
	s.run(true, nil, gives("a/x", "one\n", "empty", ""))
	s.has("a/x.golden", "one\n")
	s.has("empty.golden", "")
	s.hasPending(0)

	// The file is longer, shorter, and as long.
	for _, other := range []string{"one", "one\n\n", "two\n", ""} {
		s.run(false, nil, gives("a/x", other), "x.golden:", "the result differs from the golden file")
		s.hasPending(1)
	}
	s.run(false, nil, gives("a/x", "one\n", "a/x", "one\n", "empty", ""))
	s.hasPending(0)
	s.run(false, nil, gives("empty", "\x16"), `\x16`)
}

func TestLikeDifferencesAreFolded(t *testing.T) {
	s := newSandbox(t)
	s.run(true, nil, gives("a", "a old\n", "b", "b old\n", "c", "c old\n", "d", "d old\n"))
	s.run(false, nil, gives("a", "a new\n", "b", "b new\n", "c", "c new\n", "d", "d odd\n"),
		"+a new", "+b new", `c.golden differs as earlier ones do: "old" -> "new"`, "+d odd")
	s.hasPending(4)
}

func TestTwoAssertionsOnOneFile(t *testing.T) {
	const dispute = "an assertion of TestX/sub/deep gave this file other content"
	s := newSandbox(t)
	s.write("x.golden", "old")
	for _, update := range []bool{false, true} {
		for _, pair := range [][2]string{{"old", "new"}, {"new", "old"}, {"new", "newer"}} {
			s.run(update, nil, gives("x", pair[0], "./x", pair[1], "x", pair[0]), dispute)
			s.has("x.golden", "old")
			s.hasPending(0)
		}
	}
	s.run(true, nil, func(tb testing.TB, g *Goldie) { //nolint:thelper // it is a test
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() { gives("shared", "same", "y", fmt.Sprint(i%2))(tb, g) })
		}
		wg.Wait()
	}, dispute)
	s.has("shared.golden", absent)
	s.has("y.golden", absent)
}

func TestNames(t *testing.T) {
	s := newSandbox(t)
	s.run(true, nil, gives("Reply", "", "Dir/x", ""))
	for name, cause := range map[string]string{
		"../x": "leads out", "a/../../x": "leads out", "a:b": "Windows", "why?": "Windows", "con": "Windows", "a./b": "Windows", "a /b": "Windows",
	} {
		s.run(true, nil, gives(name, "x"), cause)
		s.run(false, nil, gives(name, "x"), cause)
		s.hasPending(0)
	}
	if runtime.GOOS == "linux" { // elsewhere these are other files, or none
		s.run(true, nil, gives("reply", "x", "dir/y", "x"), `"reply.golden" differs from "Reply.golden" only in case`, `"dir" differs from "Dir"`)
		s.write("old:name.golden", "was there")
		s.run(true, nil, gives("old:name", "stays usable"))
		s.has("old:name.golden", "stays usable")
	}
	s.has("../x.golden", absent)

	g := New(t, WithFixtureDir(s.dir), WithSubTestNameForDir(true))
	if failure := g.check(&assertion{t: &fakeT{name: "TestX/../.."}}, "x"); !strings.Contains(failure, "leads out") {
		t.Errorf("a subtest's name left the directory: %q", failure)
	}
}

func TestAfterChdir(t *testing.T) {
	t.Chdir(t.TempDir())
	g := New(t)
	g.Assert(t, "stays", []byte("in the package\n"))
	if got := string(g.GoldenFileData(t, "stays")); got != "in the package\n" {
		t.Errorf("got %q", got)
	}
}

func TestCRLFCheckout(t *testing.T) {
	s := newSandbox(t)
	s.write("x.golden", "a\r\nb\r\n")
	s.run(false, nil, gives("x", "a\nb\n"), "has CRLF where the result has LF", "`*.golden -text`")
	s.hasPending(0)
	s.run(false, nil, gives("x", "a\r\nb\r\n"))
}

func TestUnreadableFile(t *testing.T) {
	s := newSandbox(t)
	s.run(true, nil, gives("x.golden/y", ""))
	s.run(true, nil, gives("x", ""), "is not a plain file")
}

func TestScrub(t *testing.T) {
	s := newSandbox(t)
	scrubs := []Option{WithScrub(`\d+`, "$1"), WithScrub(`\$1ms`, "TIME")}
	s.run(true, scrubs, gives("x", "3 in 12ms"))
	s.has("x.golden", "$1 in TIME")
	s.run(false, scrubs, gives("x", "4 in 7ms"))
	s.run(true, []Option{WithScrub(`(?s).*`, "")}, gives("y", "text"), "a scrub removed all")
	s.run(true, []Option{WithScrub(`te.t`, "")}, gives("y", "text\n"), "a scrub removed all")
	s.run(true, []Option{WithScrub(`.+`, "X")}, gives("y", "text\n"), "a scrub removed all")
	s.run(true, nil, gives("y", time.Now().Format(time.RFC3339)), "is the present time", "golden.WithScrub(`")
	s.run(true, []Option{WithScrub(`(`, "")}, gives("y", "text"), "in WithScrub: ")
	s.has("y.golden", absent)
}

func TestEqualFn(t *testing.T) {
	s := newSandbox(t)
	anyCase := []Option{WithEqualFn(bytes.EqualFold), WithDiffFn(func(got, want string) string { return got + " is not " + want })}
	s.run(false, anyCase, gives("x", ""), "is missing")
	s.run(true, anyCase, gives("x", "Word"))
	s.run(true, anyCase, gives("x", "WORD", "x", "word"))
	s.has("x.golden", "Word")
	s.run(false, anyCase, gives("x", "other"), "other is not Word")
	s.run(true, anyCase, gives("x", "word", "x", "other"), "gave this file other content")
	s.run(true, []Option{WithEqualFn(func(_, _ []byte) bool { return false })}, gives("x", "new"), "rejects the result")
	s.has("x.golden", "Word")
}

func TestTemplates(t *testing.T) {
	s := newSandbox(t)
	data := map[string]any{"Name": "Ada", "Ids": []int{41}}
	giving := func(text string) func(testing.TB, *Goldie) {
		return func(tb testing.TB, g *Goldie) { g.AssertWithTemplate(tb, "x", data, []byte(text)) } //nolint:thelper // it is a test
	}
	s.write("x.golden", "Hello {{ .Name }}\nAda wrote it\n")
	s.run(false, nil, giving("Hello Ada\nAda wrote it\n"))
	s.run(false, nil, giving("Hello Bob\nAda wrote it\n"), "+Hello Bob", "cannot keep the template's actions")
	s.run(true, nil, giving("Hello Bob\nAda wrote it\n"), "cannot keep the template's actions")
	s.run(true, nil, giving("Hi {Ada {{\nAda wrote it\n"))
	s.has("x.golden", `Hi {{"{"}}{{ .Name }} {{"{{"}}`+"\nAda wrote it\n")

	s.write("x.golden", "{{.Missing}}")
	s.run(true, nil, giving("<no value>"), `no entry for key "Missing"`)
	s.run(false, []Option{WithIgnoreTemplateErrors(true)}, giving("<no value>"))
	t.Setenv("GOLDIE_TEMPLATE", "1")
	s.run(true, nil, giving("Ada has 41"))
	s.has("x.golden", "{{.Name}} has {{(index .Ids 0)}}")
}

func TestUpdateWritesAtOnce(t *testing.T) {
	s := newSandbox(t)
	s.run(false, []Option{WithFilePerms(0o600), WithDirPerms(0o700)}, func(tb testing.TB, g *Goldie) { //nolint:thelper // it is a test
		if err := errors.Join(g.WithNameSuffix(".out"), g.Update(tb, "d/x", []byte("text"))); err != nil {
			tb.Error(err)
		}
		g.Assert(tb, "d/x", []byte("text"))
	})
	for name, want := range map[string]os.FileMode{"d": 0o700, "d/x.out": 0o600} {
		if info, err := os.Stat(filepath.Join(s.dir, name)); err != nil || (runtime.GOOS != "windows" && info.Mode().Perm() != want) {
			t.Errorf("%s: found %v, %v, want the mode %v", name, info, err, want)
		}
	}
	s.run(true, nil, func(tb testing.TB, g *Goldie) { //nolint:thelper // it is a test
		tb.Fail()
		tb.Log(g.Update(tb, "y", nil))
	}, "its test has failed")
	s.has("y.golden", absent)
}
