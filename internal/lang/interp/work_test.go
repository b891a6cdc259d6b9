package interp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trigate/trigate/internal/lang/check"
	"github.com/trigate/trigate/internal/lang/diag"
	"github.com/trigate/trigate/internal/lang/interp"
	"github.com/trigate/trigate/internal/lang/syntax"
	"github.com/trigate/trigate/internal/result/verdict"
)

// A workLimit is a context that ends after a number of polls. The machine polls once
// for each so many steps and bytes, so this bounds its work whatever the load.
type workLimit struct {
	context.Context
	polls, limit int
}

func (w *workLimit) Err() error {
	w.polls++
	if w.polls > w.limit {
		return errOutOfWork
	}
	return nil
}

var errOutOfWork = errors.New("out of work")

// compile returns nil for a source that is refused.
func compile(source string) (*interp.Program, []diag.Refusal) {
	checked, refusals := check.Check(syntax.Parse(&diag.Source{Name: "x.tri", Text: source}), check.Config{
		Load: func([]string) (*syntax.File, error) { return nil, nil }, //nolint:nilnil // there are no modules
	})
	if checked == nil {
		return nil, refusals
	}
	return interp.Compile(checked, nil), nil
}

func runWithin(ctx context.Context, program *interp.Program, ceiling int64) (interp.Result, error) {
	return program.Run(ctx, &interp.Input{
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, MemoryCeiling: ceiling,
		Open: func(string) (io.ReadCloser, error) { return nil, os.ErrNotExist },
	})
}

// loops do work in proportion to N.
var loops = map[string]string{
	"append":         `text s; repeat (N) { s += "ab" }; assert (s.count() == 2 * N)`,
	"appendToField":  `chest c = { s = "" }; repeat (N) { c.s += "ab" }; assert (c.s.count() == 2 * N)`,
	"appendAndCount": `text s; while (s.count() < N) { s += "é" }`,
	"scan":           `text s; repeat (N) { s += "é" }; i64 i; while (i < s.count()) { assert (s.slice(i, i + 1) == "é"); i += 1 }`,
	"consume":        `text s; repeat (N) { s += "é" }; while (s != "") { s = s.slice(1, s.count()) }`,
	"removeFirst":    `i64[] q; repeat (N, i64 i = 0) { q.add(i) }; repeat (N, i64 i = 0) { assert (q.remove(0) == i) }`,
	"queue":          `text[] q; repeat (N) { q.add("x") }; repeat (N) { q.add(q.remove(0)) }`,
}

func loop(tb testing.TB, name string, n int) *interp.Program {
	tb.Helper()
	program, refusals := compile(strings.ReplaceAll(loops[name], "N", fmt.Sprint(n)))
	if program == nil {
		tb.Fatal(diag.Report(refusals))
	}
	return program
}

func TestTenTimesTheLoopIsTenTimesTheWork(t *testing.T) {
	for name := range loops {
		small := &workLimit{Context: context.Background(), limit: 1 << 30}
		if result, err := runWithin(small, loop(t, name, 5_000), 0); err != nil || result.Exit != 0 {
			t.Fatalf("%s: %+v, %v", name, result, err)
		}
		large := &workLimit{Context: context.Background(), limit: 20 * small.polls}
		if result, err := runWithin(large, loop(t, name, 50_000), 0); err != nil || result.Exit != 0 {
			t.Errorf("%s: %+v, %v after 20 times %d polls", name, result, err, small.polls)
		}
	}
}

func BenchmarkLoops(b *testing.B) {
	for name := range loops {
		for _, n := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				program := loop(b, name, n)
				for b.Loop() {
					if result, err := runWithin(b.Context(), program, 4<<30); err != nil || result.Exit != 0 {
						b.Fatal(result, err)
					}
				}
			})
		}
	}
}

func TestTheCeilingSeesSharedRoom(t *testing.T) {
	const crossed = "crossed its memory ceiling"
	for source, want := range map[string]string{
		`text s; while (true) { s += "ab" }`: crossed,
		// 65,536 squared is 0 in 32 bits.
		`text s = "x"; repeat (16) { s += s }; _ = s.replace("x", s)`:                            crossed,
		`text s = "x"; repeat (18) { s += s }; _ = s.bytes()`:                                    crossed,
		`text s = "x"; repeat (17) { s += s }; text[] a; repeat (99) { a.add(s + "!") }`:         crossed,
		`text s = "x"; repeat (17) { s += s }; text[] a; repeat (99) { s += "!"; a.add(s) }`:     "",
		`text[] a; repeat (99) { text s = "x"; repeat (17) { s += s }; a.add(s.slice(0, 300)) }`: "",
		`i64[] q = [1, 2]; repeat (500000) { q.add(q.remove(0)) }`:                               "",
	} {
		program, _ := compile(source)
		if _, err := runWithin(t.Context(), program, 1<<20); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestAMatchEndsWithItsContext(t *testing.T) {
	program, _ := compile(`text s = "x"; repeat (18) { s += s }; assert_match(s, "x*y")`)
	if _, err := runWithin(&workLimit{Context: context.Background(), limit: 20}, program, 0); !errors.Is(err, errOutOfWork) {
		t.Errorf("got %v", err)
	}
}

// Whatever the checker lets through must run without a panic of Go's, and end: by
// itself, or when its context does. A run that does neither is a failure.
func FuzzRun(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/language/*/*.tri")
	tests, _ := filepath.Glob("../../../testdata/language/*.tri")
	for _, path := range append(paths, tests...) {
		source, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for part := range strings.SplitAfterSeq(string(source), "\n})\n") { // small seeds mutate better
			if len(part) < 1500 {
				f.Add(part)
			}
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		// A hang cannot be stopped from outside, so the process ends with its stack.
		watchdog := time.AfterFunc(time.Minute, func() { panic("this source hangs:\n" + source) })
		defer watchdog.Stop()
		program, refusals := compile(source)
		if program == nil {
			if !strings.Contains(diag.Report(refusals), ": refused [") {
				t.Errorf("refused without a refusal: %v", refusals)
			}
			return
		}
		work := &workLimit{Context: context.Background(), limit: 100}
		_, err := runWithin(work, program, 1<<18)
		_, held := verdict.Held(err)
		switch {
		case err == nil && work.polls > work.limit:
			t.Error("the run passed over the end of its context")
		case errors.Is(err, errOutOfWork):
			t.Skip("the program was stopped, so its result is unknown")
		case err != nil && !held && !strings.Contains(err.Error(), "crossed its memory ceiling"):
			t.Error(err)
		}
	})
}
