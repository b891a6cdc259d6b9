package mutate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/literal"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/golang"
	"github.com/trigate/trigate/internal/mutate/tri"
)

var both = mutate.Options{Languages: []mutate.Language{golang.Language{}, tri.Language{}}, Jobs: 1}

var every = mutate.Campaign{Operators: mutate.AllOperators}

func mutantsOf(c mutate.Campaign, o *mutate.Source) ([]*mutate.Mutant, error) {
	c.Options = both
	return mutate.ChosenMutants(c, o)
}

// changedLines returns what the mutants of a source make of their lines.
func changedLines(t *testing.T, c mutate.Campaign, o *mutate.Source) (lines []string) {
	t.Helper()
	mutants, err := mutantsOf(c, o)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range mutants {
		lines = append(lines, strings.TrimSpace(m.After))
	}
	return lines
}

func TestOperatorsOfBothLanguages(t *testing.T) {
	for line, want := range map[string][]string{
		"v = a == b":      {"v = a != b"},
		"v = a != b":      {"v = a == b"},
		"v = a < b":       {"v = a >= b", "v = a <= b"},
		"v = a <= b":      {"v = a > b", "v = a < b"},
		"v = a > b":       {"v = a <= b", "v = a >= b"},
		"v = a >= b":      {"v = a < b", "v = a > b"},
		"v = a && b || c": {"v = a || b || c", "v = a && b && c"},
		"v = a + b":       {"v = a - b"},
		"v = a - 1":       {"v = a + 1", "v = a - 0"},
		"v = 1 + a":       {"v = 0 + a", "v = 1 - a"},
		"v = 1 - a":       {"v = 1 + a"},
		"v = a * b":       {"v = a / b"},
		"v = a / b":       {"v = a * b"},
		"v = a % b":       {"v = a / b"},
		"v = a << b":      {"v = a >> b"},
		"v = a | b":       {"v = a & b"},
		"v += 1":          {"v -= 1", "v += 0"},
		"v *= 10":         {"v /= 10"},
		"v = a + 0":       nil,
		"v = a * 1":       nil,
		`v = "x" + a + b`: nil,
		`v += "x"`:        nil,
		`v = f("a < b")`:  nil,
	} {
		for name, source := range map[string]string{"x.go": "package x\nfunc f() {\n" + line + "\n}", "x.tri": "void f() {\n" + line + "\n}"} {
			if diff := cmp.Diff(want, changedLines(t, mutate.Campaign{}, mutate.NewSource(name, source))); diff != "" {
				t.Errorf("%s in %s: %s", line, name, diff)
			}
		}
	}
}

func TestGoMutants(t *testing.T) {
	for source, want := range map[string][]string{
		"func f() { if v := g(); v { h() } }":         {"func f() { if v := g(); false && (v) { h() } }"},
		"func f() { if v { h() } else { g() } }":      nil,
		"func f() { n++ }":                            {"func f() { n-- }", "func f() { n += 0 }"},
		"func f() { for ; ok; n++ {} }":               nil,
		"func f() (a, b int, e error) { return g() }": {"func f() (a, b int, e error) { return 0, 0, nil }"},
		"func f() (string, bool) { return g() }":      {`func f() (string, bool) { return "", false }`},
		"func f() ([]T, *T, any) { return g() }":      {"func f() ([]T, *T, any) { return nil, nil, nil }"},
		"func f() (p.T, [2]T) { return g() }":         {"func f() (p.T, [2]T) { return *new(p.T), *new([2]T) }"},

		"const (A T = iota; B; C = 0)\nfunc f() (T, T) { return A, C }": nil,
		"const (A T = iota; B = iota)\nfunc f() T { return B }":         {"func f() T { return *new(T) }"},

		"var v = a**p":  {"var v = a/ *p"},
		"var v = a+-b":  {"var v = a- -b"},
		"var v = a>=-b": {"var v = a< -b", "var v = a>-b"},

		"func f() (T, error) { return T{}, nil }":       nil,
		"func f() { g(func() bool { return true }) }":   {"func f() { g(func() bool { return false }) }"},
		"func f[T int | string](a [1 + 2]T) { return }": nil,
		"var v = a == b // mutate:skip, as both are 0":  nil,
	} {
		if diff := cmp.Diff(want, changedLines(t, mutate.Campaign{}, mutate.NewSource("x.go", "package x\n"+source))); diff != "" {
			t.Errorf("%s: %s", source, diff)
		}
	}
}

func TestTriMutants(t *testing.T) {
	for source, want := range map[string][]string{
		"void f() { if (v) { g() } }":                  {"void f() { if (false) { g() } }"},
		"void f() { if (v) { } else if (w) { g() } }":  {"void f() { if (v) { } else if (false) { g() } }"},
		"(u8, error, text) f() { return g() }":         {`(u8, error, text) f() { return 0, none, "" }`},
		"(u8[], chest, f64) f() { return a, b, c }":    {"(u8[], chest, f64) f() { return [], {}, 0.0 }"},
		"(duration, bool) f() { return 0s, true }":     {"(duration, bool) f() { return 0s, false }"},
		"(f64, error) f() { return 0, none }":          nil,
		"invariant (a < b)":                            nil,
		"void f() { assert (a < b) }":                  nil,
		`test("t", fn() { assert_true(a < b) })`:       nil,
		"bool v = a == b # mutate:skip, as both are 0": nil,
	} {
		if diff := cmp.Diff(want, changedLines(t, mutate.Campaign{}, mutate.NewSource("x.tri", source))); diff != "" {
			t.Errorf("%s: %s", source, diff)
		}
	}
	claim := mutate.NewSource("x_test.tri", "bool main() { return true }")
	claim.Abs = claim.Path
	if got := changedLines(t, mutate.Campaign{}, claim); got != nil {
		t.Errorf("a source test's main is changed: %q", got)
	}
}

func TestFurtherOperators(t *testing.T) {
	further := mutate.Campaign{Operators: mutate.AllOperators[len(mutate.BasicOperators):]}
	for _, c := range []struct {
		file, source string
		want         []string
	}{
		{"x.go", "func f() { a.b = c; g(); d := e }", []string{"func f() { ; g(); d := e }", "func f() { a.b = c; ; d := e }"}},
		{"x.go", "func f() { _ = x; n++ }", nil},
		{"x.go", "func f() { defer g() }", []string{"func f() {  }"}},
		{"x.go", "var a, b, c = 0, 0xff, 2.5", []string{"var a, b, c = 1, 0xff, 2.5", "var a, b, c = 0, 0xfe, 2.5", "var a, b, c = 0, 0xff, 3.5"}},
		{"x.go", `var a, b = "", "y"`, []string{`var a, b = "x", "y"`, `var a, b = "", ""`}},
		{"x.go", "var a, b, c = 'a', true, 1.0", []string{"var a, b, c = '`', true, 1.0", "var a, b, c = 'a', false, 1.0", "var a, b, c = 'a', true, 2.0"}},
		{"x.go", "import \"os\"\nvar v struct{ a [2]T `tag` }; var w = make([]T, n, 8)", nil},
		{"x.go", "const a, b = 2 * c, T(3)", []string{"const a, b = 2 * c, T(4)"}},
		{"x.go", "func f() bool { return!ok }", []string{"func f() bool { return ok }"}},
		{"x.go", "func f() { for { break }; for { continue L } }", []string{"func f() { for { continue }; for { continue L } }", "func f() { for { break }; for { break L } }"}},
		{"x.go", "func f() (T, error) { return v, err }", []string{"func f() (T, error) { return v, nil }"}},
		{"x.go", "func f() (T, error) { return g() }", nil},
		{"x.go", "func f() { if v {} else {} }", []string{"func f() { if false && (v) {} else {} }", "func f() { if true || (v) {} else {} }"}},
		{"x.go", "func f() { for v {} }", []string{"func f() { for false && (v) {} }"}},
		{"x.go", "func f() { switch { case v: }; switch w { case v: } }", []string{
			"func f() { switch { case false && (v): }; switch w { case v: } }", "func f() { switch { case true || (v): }; switch w { case v: } }"}},

		{"x.tri", "void f() { a.b = c; g(); u8 d = e }", []string{"void f() { ; g(); u8 d = e }", "void f() { a.b = c; ; u8 d = e }"}},
		{"x.tri", `chest c = { a = "y", b = 2s, c = none }`, []string{`chest c = { a = "", b = 2s, c = none }`, `chest c = { a = "y", b = 0s, c = none }`}},
		{"x.tri", "bool v = !w", []string{"bool v = w"}},
		{"x.tri", "void f() { while (v) { break } }", []string{"void f() { while (false) { break } }", "void f() { while (v) { continue } }"}},
		{"x.tri", "(u8, error) f() { return v, e }", []string{"(u8, error) f() { return v, none }"}},
		{"x.tri", "void f() { if (v) { } else { } }", []string{"void f() { if (false) { } else { } }", "void f() { if (true) { } else { } }"}},
	} {
		source := c.source
		if c.file == "x.go" {
			source = "package x\n" + source
		}
		if diff := cmp.Diff(c.want, changedLines(t, further, mutate.NewSource(c.file, source))); diff != "" {
			t.Errorf("%s: %s", c.source, diff)
		}
	}
}

func TestWordingOfErrorsAndBitSizesAreLeftAlone(t *testing.T) {
	literals := mutate.Campaign{Operators: []string{mutate.ChangeLiteral}}
	for line, want := range map[string][]string{
		`var v = errors.New("bad")`:             nil,
		`var v = fmt.Errorf("bad %v", 2)`:       {`var v = fmt.Errorf("bad %v", 3)`},
		`var v = fmt.Errorf("bad: %w", err)`:    {`var v = fmt.Errorf("", err)`},
		`var v, _ = strconv.ParseInt(s, 2, 64)`: {`var v, _ = strconv.ParseInt(s, 3, 64)`},
		`var v, _ = strconv.ParseInt(s, b, 16)`: {`var v, _ = strconv.ParseInt(s, b, 17)`},
	} {
		if diff := cmp.Diff(want, changedLines(t, literals, mutate.NewSource("x.go", "package x\n"+line))); diff != "" {
			t.Errorf("%s: %s", line, diff)
		}
	}
}

func TestOneChangeIsOneMutant(t *testing.T) {
	got := changedLines(t, every, mutate.NewSource("x.go", "package x\nfunc f() bool { return true }\nfunc g() error { return e }"))
	if want := []string{"func f() bool { return false }", "func g() error { return nil }"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChoosingMutants(t *testing.T) {
	o := mutate.NewSource("x.go", `package x
func (*A[T]) Put() { a *= b }
func (B) Put() { c *= d }
func Put() { e *= f }
func Output() { g *= h }`)
	for _, c := range []struct {
		mutate.Campaign
		want string
	}{
		{mutate.Campaign{}, "aceg"},
		{mutate.Campaign{Function: "Put"}, "ace"},
		{mutate.Campaign{Function: "A.Put"}, "a"},
		{mutate.Campaign{Max: 2}, "ae"},
		{mutate.Campaign{Max: 5}, "aceg"},
	} {
		got := ""
		for _, line := range changedLines(t, c.Campaign, o) {
			got += line[len(line)-len("a /= b }"):][:1]
		}
		if got != c.want {
			t.Errorf("--fn %q --max %d: got %q, want %q", c.Function, c.Max, got, c.want)
		}
	}
}

// awkwardGo has every place where a statement cannot simply be put before another,
// and names that only a guard or a result uses.
const awkwardGo = `package x // comment

var limit = 2 * 3

var twice = func(n int) int { return n * 2 }

func f[T any](c chan int, v any, t T) (T, int) {
	only, used := len(c), 2
again:
	for i := 0; i < limit; i++ {
		select {
		case c <- i + 1:
			continue again
		case n := <-c:
			i += n
		}
		switch n := i * 2; {
		case n > 2:
			i--
			fallthrough
		default:
			goto again
		}
	}
	if _, ok := v.(int); ok &&
		only > 0 {
		limit++
	} else if only == 3 {
		return t,
			used
	}
	return t, twice(1)
}`

const awkwardTri = `#{ timeout = 5s }
u64 limit = 2 * 3
(u64, text) f(u64 n) {
    if (n > 1 &&
        n < limit) { return n + 1,
            "é" } else if (n == 0) { n += 1 }
    foreach (x in [n - 1]) { while (n < x) { n *= 2 } }
    if (!(n > 9)) { print(` + "`two\nlines`" + ` + "!"); n = 0 }
    return n, "x"
}`

// savedAs returns a source in the ways that people save one.
func savedAs(source string) []string {
	return []string{source + "\n", source, literal.BOM + strings.ReplaceAll(source+"\n", "\n", "\r\n")}
}

func TestTriMutantsParseAndMoveNoLine(t *testing.T) {
	for _, source := range savedAs(awkwardTri) {
		o := mutate.NewSource("x.tri", source)
		mutants, err := mutantsOf(every, o)
		if err != nil || len(mutants) != 46 {
			t.Fatalf("got %d mutants, %v", len(mutants), err)
		}
		for _, m := range mutants {
			mutant := m.Whole()
			if file := syntax.Parse(&diag.Source{Text: mutant}); len(file.Refusals) > 0 || strings.Count(mutant, "\n") != strings.Count(source, "\n") {
				t.Errorf("%sin\n%s", diag.Report(file.Refusals), mutant)
			}
		}
	}
}

func TestHowAFileIsSavedChangesNoReport(t *testing.T) {
	for name, source := range map[string]string{"x.go": awkwardGo, "x.tri": "bool v = 1 < 2\n" + strings.SplitN(awkwardTri, "\n", 2)[1]} {
		var want []*mutate.Mutant
		for i, saved := range savedAs(source) {
			got, _ := mutantsOf(every, mutate.NewSource(name, saved))
			if i == 0 {
				want = got
			}
			if len(got) == 0 || !slices.EqualFunc(got, want, func(a, b *mutate.Mutant) bool {
				return a.Line == b.Line && a.Column == b.Column && a.Before == b.Before && a.After == b.After
			}) {
				t.Errorf("%s, way %d: got %+v, want %+v", name, i, got, want)
			}
		}
	}
}

// FuzzMutants checks that any source is refused, or gives mutants that differ from it.
func FuzzMutants(f *testing.F) {
	f.Add(awkwardGo)
	f.Add(awkwardTri)
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"x.go", "x.tri"} {
			o := mutate.NewSource(name, source)
			mutants, _ := mutantsOf(every, o)
			for _, m := range mutants {
				if m.Whole() == source {
					t.Errorf("%s: the mutant at %d:%d changes nothing", name, m.Line, m.Column)
				}
			}
			_, _ = mutate.PlantedMutant(&mutate.Planting{Options: both, Line: 1, From: "a", To: "b"}, o)
		}
	})
}
