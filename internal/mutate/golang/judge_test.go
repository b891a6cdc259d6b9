package golang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/result/verdict"
)

// run tries what return-zero makes of the module in dir.
func run(t *testing.T, dir string, jobs int, writable ...string) *mutate.Report {
	t.Helper()
	c := mutate.Campaign{Options: options, Operators: []string{mutate.ReturnZero}}
	c.Jobs, c.Write = jobs, writable
	return mutate.Run(t.Context(), c, []string{dir + "/..."})
}

// checkFates compares what became of the mutants, which are known by their functions.
func checkFates(t *testing.T, r *mutate.Report, want ...string) {
	t.Helper()
	var got []string
	for _, m := range r.Mutants {
		got = append(got, strings.TrimSpace(fmt.Sprint(m.Function, " ", m.Fate, " ", strings.Join(m.KilledBy, ","), m.Detail)))
	}
	if diff := cmp.Diff(want, got); diff != "" || r.Error != "" {
		t.Errorf("%s\n%s", r.Error, diff)
	}
}

// helpers lets a scratch test count its runs, in a directory outside the tree.
func helpers(pkg, outside string) string {
	return fmt.Sprintf(`package %s
import ("os"; "testing")
func first(name string) bool { return os.Mkdir(%[2]q + "/" + name, 0o777) == nil }
func note(t *testing.T, what string) {
	f, _ := os.OpenFile(%[2]q + "/log", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	f.WriteString(t.Name() + " " + what + "\n")
	f.Close()
}`, pkg, outside)
}

func TestWhatCountsAsAKill(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := write(t, t.TempDir(), "go.mod", goMod, "h_test.go", helpers("m", outside), "m.go", `package m
func Flaky() bool { return true }
func Behind() bool { return true }
func Held() bool { return true }
func Once() bool { return true }
func Warm() bool { return true }
func Exit() bool { return true }
func Deep() bool { return true }
func Idle() bool { return true }`, "m_test.go", `package m
import ("os"; "sync"; "testing")
func TestFlaky(t *testing.T) { if !Flaky() && first("flaky") { t.Fail() } }
func TestBehind(t *testing.T) {
	t.Run("flaky", func(t *testing.T) { if !Behind() && first("behind") { t.Fail() } })
	t.Run("held", func(t *testing.T) { if !Behind() { t.Attr("gate.verdict", "hold"); t.Fail() } })
	t.Run("real", func(t *testing.T) { if !Behind() { print("no newline"); t.Fail() } })
}
func TestHeld(t *testing.T) { if !Held() { t.Attr("gate.verdict", "hold"); t.Fail() } }

// In one process, only the first of these would be seen to reach Once.
var once, calls = sync.OnceValue(Once), 0
func TestOnceIgnored(t *testing.T) { once(); calls++ }
func TestChecked(t *testing.T) { if !once() { t.Fail() } }
func TestTogether(t *testing.T) { if calls > 0 && !Warm() { t.Fail() } }
func TestExit(t *testing.T) { if !Exit() { os.Exit(0) } }

// It needs more stack than a mutant has at first, but not without end.
func TestDeep(t *testing.T) { if !Deep() { descend(10_000) } }
func descend(n int) (frame [1000]byte) { if n > 0 { frame = descend(n - 1) }; return }`)
	checkFates(t, run(t, dir, 1, outside),
		"Flaky survived a failure that does not repeat is no kill: TestFlaky",
		"Behind killed TestBehind/real",
		"Held survived a hold is no kill: TestHeld",
		"Once killed TestChecked",
		"Warm killed TestTogether",
		"Exit killed TestExit",
		"Deep survived a failure that does not repeat is no kill: TestDeep",
		"Idle unreached")
}

func TestOnlyReachingTestsRunAndTheLikeliestFirst(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := write(t, t.TempDir(), "go.mod", goMod, "lib/lib.go", `package lib
func Near() bool { return true }
func Far() bool { return true }`,
		"lib/h_test.go", helpers("lib", outside), "lib/lib_test.go", `package lib
import ("fmt"; "testing"; "time")
func TestSlow(t *testing.T) { note(t, fmt.Sprint(Near())); time.Sleep(300 * time.Millisecond) }
func TestNear(t *testing.T) { note(t, fmt.Sprint(Near())); if !Near() { t.Fail() } }
func TestNothing(t *testing.T) { note(t, "") }`,
		// Its binary has the same name as the other's.
		"far/lib/far_test.go", `package lib
import ("testing"; "example.com/m/lib")
func TestUser(t *testing.T) { if !lib.Far() { t.Fail() } }`)
	checkFates(t, run(t, dir, 1, outside), "Near killed TestNear", "Far killed TestUser")
	log, _ := os.ReadFile(filepath.Join(outside, "log"))
	// The baseline, its own survey and the last check run a test that reaches nothing.
	if strings.Count(string(log), "TestNothing") != 3 || strings.Contains(string(log), "TestSlow false") || strings.Count(string(log), "TestNear false") != 2 {
		t.Errorf("these ran:\n%s", log)
	}
}

func TestMutantsChangeOnlyACopyThatIsNotReused(t *testing.T) {
	t.Parallel()
	root := write(t, t.TempDir(),
		"m/go.mod", goMod+"require example.com/dep v0.0.0\nreplace example.com/dep => ../dep\n",
		"dep/go.mod", "module example.com/dep\n", "dep/dep.go", "package dep\nconst Notes = \"notes\"",
		"m/notes/mine.txt", "precious",
		"m/m.go", `package m
func A() bool { return true }
func B() bool { return true }
func C() bool { return true }
func D() bool { return true }`, "m/m_test.go", `package m
import ("os"; "os/exec"; "path/filepath"; "runtime"; "testing"; "example.com/dep")
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "child" && !D() { os.Exit(3) } else if len(os.Args) == 2 { return }
	m.Run()
}
func TestClean(t *testing.T) {
	_, file, _, _ := runtime.Caller(0)
	here, _ := os.Getwd()
	_, missing := os.Stat(dep.Notes + "/mine.txt")
	litter, _ := os.ReadDir(os.TempDir())
	if filepath.IsAbs(file) && filepath.Dir(file) != here || missing != nil || len(litter) > 0 || os.Getenv("GATE_PENDING") != "off" {
		t.Fatal(file, here, missing, litter)
	}
	if !A() || !B() || !C() {
		os.RemoveAll(dep.Notes)
		os.RemoveAll("../dep")
		os.MkdirTemp("", "")
	}
	child := exec.Command(os.Args[0], "child")
	child.Env = []string{}
	if child.Run() != nil { t.Fail() }
}`)
	checkFates(t, run(t, filepath.Join(root, "m"), 3), "A survived", "B survived", "C survived", "D killed TestClean")
	for _, name := range []string{"m/notes/mine.txt", "dep/dep.go"} {
		if _, err := os.Stat(filepath.Join(root, name)); err != nil {
			t.Error(err)
		}
	}
}

func TestWorkspace(t *testing.T) {
	t.Parallel()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	write(t, root, "go.work", fmt.Sprintf("go 1.25\nuse ./one\nuse %q\n", filepath.Join(root, "two")),
		"one/go.mod", "module example.com/one\ngo 1.16\n", "one/one.go", "package one\nfunc One() bool { return true }",
		"two/go.mod", "module example.com/two/v2\ngo 1.25\n", "two/two.go", "package two\nfunc Two() bool { return true }",
		"two/two_test.go", `package two
import ("testing"; "example.com/one")
func TestBoth(t *testing.T) { if !one.One() || !Two() { t.Fail() } }`)
	checkFates(t, run(t, root, 1), "One killed TestBoth", "Two killed TestBoth")
}

func TestTestsThatDependOnEachOtherRunTogether(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", "package m\nfunc F() bool { return true }", "m_test.go", `package m
import "testing"
var ready bool
func TestFirst(t *testing.T) { ready = true }
func TestSecond(t *testing.T) { F(); if !ready { t.Fail() } }`)
	checkFates(t, run(t, dir, 1), "F survived")
}

func TestTestsThatNoticeTheSwitches(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", `package m
import "runtime"
//go:noinline
func caller() (pc uintptr) { pc, _, _, _ = runtime.Caller(1); return }
func Name() (name string) { at := caller() + 1; name = runtime.FuncForPC(at).Name(); return }`, "m_test.go", `package m
import "testing"
func TestName(t *testing.T) { if Name() != "example.com/m.Name" { t.Fail() } }`)
	r := mutate.Run(t.Context(), mutate.Campaign{Options: options, Operators: []string{mutate.SwapArithmetic}}, []string{dir})
	checkFates(t, r, "Name survived")
	if !slices.ContainsFunc(r.Notes, func(note string) bool {
		return strings.Contains(note, "built alone") && strings.Contains(note, "TestName")
	}) {
		t.Errorf("got the notes %q", r.Notes)
	}
}

func TestBaselineThatFailsOnceIsRefused(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := write(t, t.TempDir(), "go.mod", goMod, "h_test.go", helpers("m", outside), "m.go", "package m\nfunc F() bool { return true }", "m_test.go", `package m
import "testing"
func TestF(t *testing.T) { if first("run") || !F() { t.Error("bad luck") } }`)
	if r := run(t, dir, 1, outside); r.Verdict != verdict.Fail || !strings.Contains(r.Error, "the baseline is not a pass") || !strings.Contains(r.Error, "bad luck") {
		t.Errorf("got %+v", r)
	}
}

func TestTypesDropWhatWouldNotCompileOrChangesNothing(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", `package m
import "time"
const size = 2 - 1
var pair [size]int
func join(a, b string) (s string) { s += a + b; return }
func pick(n int) { switch n { case 1, 2: break } }
func last(a [2]int) { n := a[1]; _ = n }
func must() int { panic(nil) }
func month() time.Weekday { return time.Sunday }
func boxed() any { return time.Sunday }`, "gen.go", "// Code generated by a tool. DO NOT EDIT.\n\npackage m\nvar v = 1")
	r := mutate.Run(t.Context(), mutate.Campaign{Options: options, List: true}, []string{dir})
	var got []string
	for _, m := range r.Mutants {
		got = append(got, m.After)
	}
	want := []string{
		"const size = 2 + 1", "const size = 2 - 0",
		"func join(a, b string) (s string) { ; return }",
		"func pick(n int) { switch n { case 1, 3: break } }",
		"func boxed() any { return nil }",
	}
	if diff := cmp.Diff(want, got); diff != "" || r.Error != "" {
		t.Error(r.Error, diff)
	}
}

func TestRunsThatMeetAreNoKill(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", `package m
func A() bool { return true }
func B() bool { return true }
func C() bool { return true }
func D() bool { return true }`, "m_test.go", fmt.Sprintf(`package m
import ("os"; "testing"; "time")
func TestAll(t *testing.T) {
	if os.Mkdir(%q, 0o700) != nil { t.Fatal("in use") }
	defer os.Remove(%[1]q)
	time.Sleep(150 * time.Millisecond)
	if A(); B() || true { C() }
	if !D() { t.Fail() }
}`, filepath.Join(outside, "lock")))
	checkFates(t, run(t, dir, 3, outside), "A survived", "B survived", "C survived", "D killed TestAll")
}

func TestTestsThatOnlyWaitLongerAreNotHung(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", "package m\nfunc Ready() bool { return true }", "m_test.go", `package m
import ("testing"; "time")
func TestReady(t *testing.T) { if !Ready() { time.Sleep(3 * time.Second) } }`)
	checkFates(t, run(t, dir, 1), "Ready survived")
}

func TestAnUnreachedMutantThatDoesNotCompileIsUnviable(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m_test.go", "package m\nimport \"testing\"\nfunc TestNothing(t *testing.T) {}",
		"size/size.go", "package size\nconst Last = 3 - 2\nconst Free = 3 - 2",
		"user/user.go", "package user\nimport \"example.com/m/size\"\nvar V = [2]int{}[size.Last]")
	r := mutate.Run(t.Context(), mutate.Campaign{Options: options, Exclude: []string{"user.go"}}, []string{dir + "/..."})
	if want := (mutate.Counts{Unviable: 1, Unreached: 1}); r.Counts != want || r.Error != "" {
		t.Errorf("got %v: %s", r.Counts, r.Error)
	}
}

func TestQuietCodeIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", `package m
import ("context"; "fmt"; "log/slog"; "runtime/debug"; "slices"; "strings")
type machine struct{}
type builder = strings.Builder
func aliased(b *builder) { b.Grow(8) }
func (machine) Debug(bool) {}
func (machine) Grow(n int) {}
func quiet(ctx context.Context, log *slog.Logger, n int, b *strings.Builder) {
	log.With("a", 1).Debug("sum", "n", n+1)
	slog.Log(ctx, slog.LevelDebug, "text")
	if n > 2 { slog.DebugContext(ctx, "large") }
	b.Grow(n * 2)
	s, m := make([]int, n, n*2+1), make(map[int]int, 16)
	grown := slices.Grow(s, n+1)
	_ = m
	_ = grown
}
func must(n int) int { panic(fmt.Sprintf("bad %d", n+1)) }
func loud(vm machine, n int, on bool) {
	slog.Info("started")
	vm.Debug(on)
	vm.Grow(n)
	debug.PrintStack()
}`)
	r := mutate.Run(t.Context(), mutate.Campaign{Options: options, List: true}, []string{dir})
	var got []string
	for _, m := range r.Mutants {
		got = append(got, strings.TrimSpace(m.Before))
	}
	want := []string{`slog.Info("started")`, `slog.Info("started")`, "vm.Debug(on)", "vm.Grow(n)", "debug.PrintStack()"}
	if diff := cmp.Diff(want, got); diff != "" || r.Error != "" {
		t.Error(r.Error, diff)
	}
}

func TestSyntaxOfANewerGoIsNoSyntaxError(t *testing.T) {
	t.Parallel()
	for goVersion, want := range map[string]string{"1.999": "is for go1.999, and this tri", "1.25": "m.go:2:"} {
		dir := write(t, t.TempDir(), "go.mod", "module m\ngo "+goVersion, "m.go", "package m\nunheard of")
		r := mutate.Spec(t.Context(), mutate.Campaign{Options: options}, filepath.Join(dir, "m.go"))
		if !strings.Contains(r.Error, want) || strings.Contains(r.Error, "this tri") != (goVersion == "1.999") {
			t.Errorf("for Go %s: got %q", goVersion, r.Error)
		}
	}
}

func TestMutantsThatNoTestCouldTellApartAreAvoided(t *testing.T) {
	t.Parallel()
	dir := write(t, t.TempDir(), "go.mod", goMod, "m.go", `package m
func f(n, most int) {
	if n > most { n = most }
	if n < most { n = -1 }
}`)
	c := mutate.Campaign{Options: options, List: true, Operators: []string{mutate.FlipComparison, mutate.ChangeLiteral}}
	r := mutate.Run(t.Context(), c, []string{dir})
	var got []string
	for _, m := range r.Mutants {
		got = append(got, strings.TrimSpace(m.After))
	}
	want := []string{"if n <= most { n = most }", "if n >= most { n = -1 }", "if n <= most { n = -1 }", "if n < most { n = -0 }"}
	if diff := cmp.Diff(want, got); diff != "" || r.Error != "" {
		t.Error(r.Error, diff)
	}
}
