package runner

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

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/workspace"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/envvar"
	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/transcript"
)

// A body is what a test's runtime does for each call.
type body func(Call) (Result, error)

type fakeRuntime struct {
	Defaults
	run func(context.Context, Call) (Result, error)
}

func (r fakeRuntime) Run(ctx context.Context, call Call) (Result, error) { return r.run(ctx, call) }

func with(b body) Options {
	return Options{Runtime: fakeRuntime{run: func(_ context.Context, call Call) (Result, error) { return b(call) }}}
}

// caseOf returns a case file whose header has these keys, and its case.
func caseOf(t *testing.T, keys string) (*File, *casefile.Case) {
	t.Helper()
	root, source := t.TempDir(), []byte("#{ "+keys+" }\n")
	abs := filepath.Join(root, "x.tri")
	assert.NilError(t, os.WriteFile(abs, source, 0o644))
	header, err := casefile.Parse("x.tri", source)
	assert.NilError(t, err)
	f := &File{File: workspace.File{ID: "x.tri", Abs: abs, Root: root, Source: source}, Path: "x.tri", Header: header}
	return f, header.Case(0)
}

func attempt(t *testing.T, opts Options, keys string) *Attempt {
	t.Helper()
	f, c := caseOf(t, keys)
	r := New(opts)
	a := r.Run(t.Context(), Request{File: f, Case: c})
	t.Cleanup(func() {
		a.Release()
		assert.Check(t, r.Close())
	})
	return a
}

// stdouts returns what each run of an attempt that has a result wrote.
func stdouts(t *testing.T, a *Attempt) (texts []string) {
	t.Helper()
	assert.NilError(t, a.Err)
	for _, run := range a.Runs {
		texts = append(texts, run.Stdout)
	}
	return texts
}

// echo prints its arguments, the variable V and its input.
func echo(call Call) (Result, error) {
	stdin, err := io.ReadAll(call.Stdin)
	fmt.Fprintf(call.Stdout, "%v V=%s <%s", call.Args, envvar.Get(call.Env, "V"), stdin)
	return Result{}, err
}

func TestWhatACallGets(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string][]string{
		``: {"[] V=suite <"},
		`args = ["a", "{env.V}", "{file}"], env = { V = "{env.V}" }, stdin = "in"`: {"[a {env.V} {file}] V={env.V} <in"},
		`files = [{ name = "f", content = "text" }], stdinFile = "f"`:              {"[] V=suite <text"},
		`stdin = "all", env = { V = "case" }, steps = [{ args = ["a"], env = { V = "step" } }, {}, { stdin = "own" }]`: {
			"[a] V=step <all", "[] V=case <all", "[] V=case <own",
		},
	} {
		opts := with(echo)
		opts.Env = []string{"V=suite"}
		assert.DeepEqual(t, stdouts(t, attempt(t, opts, keys)), want)
	}
}

func TestPipeFile(t *testing.T) {
	t.Parallel()
	opts := with(echo)
	opts.PipeFile = true
	a := attempt(t, opts, "")
	assert.DeepEqual(t, stdouts(t, a), []string{"[] V= <#{  }\n"})
	assert.Equal(t, a.Stdin(0), "#{  }\n")
	assert.Equal(t, a.Stdin(1), "")
}

func TestPlaceholders(t *testing.T) {
	t.Parallel()
	const keys = `arguments = { n = 3 }, env = { V = "{case}" }, files = [{ name = "sub/f", content = "" }], dir = "sub"`
	a := attempt(t, with(func(call Call) (Result, error) {
		words, err := call.Expand([]string{"{file}", "n={arguments.n}", "{env.V}", "{other}"})
		assert.Check(t, err)
		want := []string{filepath.Join("..", "x.tri"), "n=3", "{case}", "{other}"}
		assert.Check(t, fmt.Sprint(words) == fmt.Sprint(want), words)
		_, err = call.Expand([]string{"{arguments.m}"})
		return Result{}, err
	}), keys)
	assert.ErrorContains(t, a.Err, "the command uses {arguments.m}, but")
	assert.ErrorContains(t, attempt(t, with(echo), `args = ["{env.NOT_SET}"]`).Err, "NOT_SET is not set")
}

func TestSetupRunsOnceAroundAllSteps(t *testing.T) {
	t.Parallel()
	opts, calls := with(echo), 0
	opts.Setup = func(call Call) (Call, error) {
		calls++
		call.Args = append(append([]string{"first"}, call.Args...), "last")
		call.Stdin = strings.NewReader("setup")
		return call, nil
	}
	a := attempt(t, opts, `steps = [{ args = ["a"] }, { args = ["b"], stdin = "own" }]`)
	assert.DeepEqual(t, stdouts(t, a), []string{"[first a last] V= <setup", "[first b last] V= <own"})
	assert.Equal(t, calls, 1)
}

func TestAFailedSetupRunsNothing(t *testing.T) {
	t.Parallel()
	opts := with(echo)
	opts.Setup = func(Call) (Call, error) { panic("boom") }
	a := attempt(t, opts, `kind = "crash"`)
	assert.ErrorContains(t, a.Err, "in Setup: panic: boom")
	assert.Assert(t, len(a.Runs) == 0 && !a.ProgramRan())
}

func TestAnErrorEndsTheSteps(t *testing.T) {
	t.Parallel()
	a := attempt(t, with(func(call Call) (Result, error) {
		fmt.Fprint(call.Stdout, "step ", call.Step)
		if call.Step == 1 {
			return Result{}, errors.New("no luck")
		}
		return Result{Exit: 3}, nil
	}), `steps = [{}, {}, {}]`)
	assert.Error(t, a.Err, "step 2: no luck")
	assert.DeepEqual(t, a.Runs, []transcript.Run{{Exit: 3, Stdout: "step 0"}, {Stdout: "step 1"}})
	assert.Assert(t, !a.ProgramRan())
}

func TestATimeOutOutranksWhatTheRuntimeReturns(t *testing.T) {
	t.Parallel()
	for _, returned := range []error{nil, &verdict.HoldError{Cause: "late"}} {
		opts := Options{ForceTimeout: time.Millisecond, Runtime: fakeRuntime{run: func(ctx context.Context, _ Call) (Result, error) {
			<-ctx.Done()
			return Result{}, returned
		}}}
		a := attempt(t, opts, `timeout = 60s`)
		assert.Error(t, a.Err, "timed out after 1ms")
		assert.Assert(t, TimedOut(a.Err) && a.ProgramRan())
	}
}

func TestMemoryCeiling(t *testing.T) {
	t.Parallel()
	for suite, want := range map[int64]int64{0: proc.DefaultMemoryCeiling, -1: 0, 5: 5} {
		var got int64
		opts := with(func(call Call) (Result, error) {
			got = call.MemoryCeiling
			return Result{}, nil
		})
		opts.MemoryCeiling = suite
		assert.NilError(t, attempt(t, opts, "").Err)
		assert.Equal(t, got, want)
	}
}

func TestTheOutputLimitFailsARuntimeThatIgnoresIt(t *testing.T) {
	t.Parallel()
	a := attempt(t, with(func(call Call) (Result, error) {
		fmt.Fprint(call.Stdout, "x")
		_, _ = call.Stderr.Write(make([]byte, MaxOutput))
		return Result{}, nil
	}), "")
	assert.ErrorIs(t, a.Err, errOutputLimit)
	assert.Assert(t, a.ProgramRan())
}

func TestOutputFiles(t *testing.T) {
	t.Parallel()
	write := with(func(call Call) (Result, error) {
		dir, err := call.WorkingDir()
		return Result{}, errors.Join(err, os.WriteFile(filepath.Join(dir, "out"), []byte("in "+dir), 0o644))
	})
	a := attempt(t, write, `outputs = ["out"], steps = [{}, {}]`)
	assert.NilError(t, a.Err)
	assert.DeepEqual(t, a.Runs, []transcript.Run{{}, {Files: []transcript.File{{Name: "out", Content: "in <$WORK>"}}}})

	a = attempt(t, write, `outputs = ["missing"]`)
	assert.ErrorContains(t, a.Err, "missing")
	assert.Assert(t, a.ProgramRan())
}

func TestAFailedCleanupIsNoHold(t *testing.T) {
	t.Parallel()
	a := attempt(t, with(func(call Call) (Result, error) {
		call.Work.Cleanup(func() { panic("boom") })
		return Result{}, &verdict.HoldError{Cause: "no device"}
	}), "")
	_, held := verdict.Held(a.Err)
	assert.Assert(t, !held)
	assert.ErrorContains(t, a.Err, "no device\nin a Cleanup: panic: boom")
}

func TestSecretsAreMaskedInAllThatIsReported(t *testing.T) {
	t.Parallel()
	const value = "hunter2hunter2"
	cause := errors.New("bad " + value)
	a := attempt(t, with(func(call Call) (Result, error) {
		call.NoteSecrets([]string{"TOKEN=" + value + "\n"})
		fmt.Fprint(call.Stdout, value)
		return Result{
			Notes: []string{value}, CompileErrors: value, Log: value, Skip: &outcome.Skip{Cause: value},
			Blocks: []outcome.Block{{Name: value, Blocks: []outcome.Block{{Messages: []string{value}}}}},
			Rewrite: &Rewrite{
				Source: []byte(value), Err: cause, Mismatches: []outcome.Mismatch{outcome.Differs("x", "", 1, "", value)},
			},
		}, cause
	}), `secrets = ["TOKEN"], args = ["`+value+`"], stdin = "`+value+`"`)
	assert.Error(t, a.Err, "bad <TOKEN>")
	assert.ErrorIs(t, a.Err, cause)
	found := a.Findings()
	all := fmt.Sprint(a.Runs, found, a.Stdin(0), *found.Skip, *found.Rewrite, found.Rewrite.Err, string(found.Rewrite.Source))
	assert.Assert(t, strings.Contains(all, "<TOKEN>") && !strings.Contains(all, "hunter2"), all)
}

func TestScrubbedAll(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]bool{
		`args = ["one 1"]`: false,
		`args = ["one 1"], scrub = [{ pattern = "1", with = "" }]`:      false,
		`args = ["one 1"], scrub = [{ pattern = "one 1", with = "" }]`:  true,
		`args = ["one 1"], scrub = [{ pattern = ".+", with = "LINE" }]`: true,
		`args = [""], scrub = [{ pattern = ".+", with = "" }]`:          false,
	} {
		a := attempt(t, with(func(call Call) (Result, error) {
			_, err := fmt.Fprintln(call.Stdout, call.Args[0])
			return Result{}, err
		}), keys)
		assert.NilError(t, a.Err)
		assert.Check(t, (a.ScrubbedAll() != nil) == want, keys)
	}
}

func TestFindingsKeepTheFirstFailure(t *testing.T) {
	t.Parallel()
	failed := Result{Blocks: []outcome.Block{{Name: "first"}}, Blocked: true, CompileErrors: "why", Notes: []string{"a"}}
	all := failed.Then(Result{Blocks: []outcome.Block{{Name: "second", Verdict: verdict.Pass}}, Notes: []string{"b"}})
	assert.Assert(t, all.Blocks[0].Name == "first" && all.Blocked && all.CompileErrors == "why")
	assert.DeepEqual(t, all.Notes, []string{"a", "b"})
}

func TestCheckRefusesAKeyWithoutEffect(t *testing.T) {
	t.Parallel()
	for _, row := range []struct {
		opts      Options
		keys, why string
	}{
		{Options{PipeFile: true}, `stdin = "x"`, "PipeFile"},
		{Options{InPlace: true}, `files = [{ name = "f", content = "" }]`, "InPlace"},
	} {
		f, c := caseOf(t, row.keys)
		assert.Check(t, New(with(echo)).Check(f, c), row.keys)
		row.opts.Runtime = fakeRuntime{}
		assert.ErrorContains(t, New(row.opts).Check(f, c), row.why)
	}
}
