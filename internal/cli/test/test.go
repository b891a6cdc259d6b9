// Package test is tri test, which runs case files and Markdown files without a Go test.
package test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/engine"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/format/markdown"
	"github.com/trigate/trigate/internal/gotest/testname"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/outcome"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/runtime/tri"
	"github.com/trigate/trigate/internal/tape/tapecase"
)

type testFlags struct {
	app.CIFlags
	console, record, strict                             bool
	list, update, prune, json, verbose, failFast, cover bool
	run, coverProfile, profile, shard, pending          string
	modulePath                                          []string
}

// Command returns tri test.
func Command(a *app.App) *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PATH...] [-- FILE [CASE]]",
		Short: "Run Markdown cases, source tests and transcript cases",
		Long: `tri test runs the .tri cases under each directory, or in each file; the default is
the current directory. After --, FILE and CASE pick one as --list prints it.

It exits 0 if a case ran and all passed, 2 if some held and none failed, else 1.`,
		Example: `  tri test shop
  tri test shop --run 'discount'
  tri test shop -- a/_test/totals.tri empty-basket
  tri test --update
  tri test README.md
  tri test --cover --coverprofile cover.lcov`,
		RunE: a.Action(func(cmd *cobra.Command, args []string) (int, error) {
			paths, pick := app.SplitAtDash(cmd, args)
			ctx, done := app.Interruptible(cmd.Context())
			defer done()
			return a.WithCI(flags.CIFlags, flags.json, func() (int, []report.Test, error) {
				run, err := flags.plan(paths, pick)
				switch {
				case err != nil:
					return 0, nil, err
				case flags.list:
					return listTests(a, run), nil, nil
				}
				return runTestsForCI(a, ctx, run)
			})
		}),
	}
	set := cmd.Flags()
	set.BoolVar(&flags.list, "list", false, "print each selected case as PATH CASE, and run none")
	set.StringVar(&flags.run, "run", "", "run the tests in whose name PATH/CASE/BLOCK this `regexp` matches")
	set.BoolVar(&flags.update, "update", false, "record the transcripts that are missing or differ")
	set.BoolVar(&flags.prune, "prune", false, "remove orphaned transcripts and blocks")
	set.StringVar(&flags.pending, "pending", "", "save changes for tri review in this `directory`, or with off none")
	set.BoolVar(&flags.record, "record", false, "record the cases' tapes anew, from the real world")
	set.BoolVar(&flags.strict, "strict", false, "fail a .tri test that runs no assertion, or drops an error")
	set.BoolVar(&flags.json, "json", false, "print the events of go test -json")
	set.BoolVarP(&flags.verbose, "verbose", "v", false, "print each test")
	set.BoolVar(&flags.failFast, "fail-fast", false, "start no case after one has failed")
	set.BoolVar(&flags.cover, "cover", false, "print the line coverage of the modules")
	set.StringVar(&flags.coverProfile, "coverprofile", "", "write the coverage as LCOV to this `file`")
	set.StringVar(&flags.profile, "profile", "", "`deep` also runs the battery and provisioned cases")
	set.StringVar(&flags.shard, "shard", "", "run slice `I/N` of the cases")
	set.BoolVar(&flags.console, "console", false, "run the console cases in each directory's Markdown files, and no .tri case")
	app.ModulePathFlag(cmd, &flags.modulePath)
	cmd.MarkFlagsMutuallyExclusive("list", "update")
	flags.DeclareCI(cmd)
	for _, output := range []string{"json", "junit", "github"} {
		cmd.MarkFlagsMutuallyExclusive("list", output)
	}
	for _, forTri := range []string{"cover", "coverprofile", "module-path", "strict"} {
		cmd.MarkFlagsMutuallyExclusive("console", forTri)
	}
	cmd.MarkFlagsMutuallyExclusive("list", "record")
	return cmd
}

// A testRun is the suites that one tri test runs.
type testRun struct {
	testFlags
	runtime *tri.Runtime
	suites  []engine.Config
	words   *render.Reporter
}

func (f testFlags) plan(paths, pick []string) (run *testRun, err error) {
	run = &testRun{testFlags: f, runtime: new(tri.Runtime)}
	run.runtime.ModulePath, err = app.ModulePath(f.modulePath)
	if err != nil {
		return nil, err
	}
	if f.cover || f.coverProfile != "" {
		run.runtime.Cover = tri.NewCoverage()
	}
	base, err := f.config(pick)
	if err != nil {
		return nil, app.Usagef("%w", err)
	}
	run.runtime.Strict = f.strict
	base.Run.Tapes = &tapecase.Suite{Mode: tapecase.Mode{Record: f.record, Command: "tri test --record"}}
	base.Format, base.Run.Runtime = beside.Format{}, run.runtime
	base.Pending, run.words, err = f.pendingStore()
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		cfg := base
		cfg.Dir = p
		if info, err := os.Stat(p); err == nil && !info.IsDir() {
			if base.File != "" {
				return nil, app.Usagef("%s is a file, but -- FILE picks from a directory", p)
			}
			cfg.Dir, cfg.File = ".", filepath.ToSlash(filepath.Clean(p))
			if !filepath.IsLocal(p) {
				cfg.Dir, cfg.File = filepath.Dir(p), filepath.Base(p)
			}
		}
		if f.console || markdown.Names(cfg.File) {
			useConsole(&cfg)
		}
		run.suites = append(run.suites, cfg)
	}
	return run, nil
}

// pendingStore returns where changes wait for review, and what words the outcomes.
func (f testFlags) pendingStore() (*change.Store, *render.Reporter, error) {
	current, err := os.Getwd()
	dir := f.pending
	if dir != "" && dir != change.Off && !filepath.IsAbs(dir) { // like every other path that tri is given
		dir = filepath.Join(current, dir)
	}
	return change.Open(dir, current), &render.Reporter{Verbose: f.verbose || f.json, Review: render.ReviewCommand(dir, current)}, err
}

func (f testFlags) config(pick []string) (cfg engine.Config, err error) {
	switch len(pick) {
	case 2:
		cfg.Case = pick[1]
		fallthrough
	case 1:
		cfg.File = path.Clean(filepath.ToSlash(pick[0]))
	case 0:
	default:
		return cfg, fmt.Errorf("found %d words after --, want FILE or FILE CASE", len(pick))
	}
	var profileErr, shardErr error
	cfg.Update, cfg.Prune = f.update, f.prune
	cfg.Deep, profileErr = selection.ParseProfile(f.profile)
	cfg.Shard, shardErr = selection.ParseShard(f.shard)
	if f.run != "" {
		cfg.Filter, err = testname.Anywhere(f.run)
		if err != nil {
			err = fmt.Errorf("--run: %w", err)
		}
	}
	return cfg, errors.Join(err, profileErr, shardErr)
}

// shown returns a case's path as tri prints it: from its suite's directory, unless there are several.
func (r *testRun) shown(cfg *engine.Config, id outcome.ID) string {
	if len(r.suites) == 1 {
		return id.Path
	}
	return path.Join(filepath.ToSlash(cfg.Dir), id.Path)
}

// each runs do for every suite, and returns their verdict together and what is
// wrong with any as a whole. A selection may leave some empty, but not all.
func (r *testRun) each(do func(*engine.Config) (engine.Summary, error)) (v verdict.Verdict, problems []string) {
	v = verdict.Pass
	var passedOver []string
	for i := range r.suites {
		cfg := &r.suites[i]
		summary, err := do(cfg)
		why, excused := summary.Empty(cfg)
		selective := cfg.Filter != nil || cfg.Case != ""
		switch {
		case err != nil:
			v, problems = verdict.Fail, append(problems, err.Error())
		case summary.OnlySkips():
			passedOver = append(passedOver, render.OnlySkips)
		case why == "":
			v = verdict.Worse(v, summary.Verdict)
		case excused, selective && summary.Filtered && summary.Faults == 0:
			passedOver = append(passedOver, why)
		default:
			v, problems = verdict.Fail, append(problems, why)
		}
	}
	if len(passedOver) == len(r.suites) {
		return verdict.Fail, passedOver
	}
	return v, problems
}

func listTests(a *app.App, run *testRun) int {
	v, problems := run.each(func(cfg *engine.Config) (engine.Summary, error) {
		return engine.List(*cfg, func(id outcome.ID, judge func() outcome.Outcome) {
			if id.Fault {
				out := judge()
				fmt.Fprintf(a.Stderr, "tri: test: %s", render.Outcome(&out))
			} else {
				fmt.Fprintln(a.Stdout, render.Printable(run.shown(cfg, id)+" "+id.CaseName()))
			}
		})
	})
	printProblems(a, problems)
	return v.Exit()
}

func printProblems(a *app.App, problems []string) {
	for _, problem := range problems {
		fmt.Fprintf(a.Stderr, "tri: test: %s\n", render.Printable(problem))
	}
}

// A testReporter prints the outcomes of a testRun.
type testReporter interface {
	add(cfg *engine.Config, id outcome.ID, out outcome.Outcome) // from many goroutines
	suiteEnded(cfg *engine.Config, summary *engine.Summary)
	flush() // after the last add
	end(v verdict.Verdict) error
}

func runTests(a *app.App, ctx context.Context, run *testRun, reporter testReporter) (exit int, problems []string, err error) {
	coverTo := a.Stdout
	if run.json {
		coverTo = a.Stderr
	}
	var failed atomic.Bool
	v, problems := run.each(func(cfg *engine.Config) (engine.Summary, error) {
		summary, err := engine.Run(ctx, *cfg, func(id outcome.ID, judge func() outcome.Outcome) {
			if run.failFast && failed.Load() {
				return
			}
			out := judge()
			if out.Verdict == verdict.Fail {
				failed.Store(true)
			}
			reporter.add(cfg, id, out)
		})
		reporter.suiteEnded(cfg, &summary)
		return summary, err
	})
	reporter.flush()
	summary, err := run.coverage()
	if err != nil {
		v, problems = verdict.Fail, append(problems, err.Error())
	}
	fmt.Fprint(coverTo, summary)
	if len(problems) == 0 { // otherwise some of it may not have been written
		fmt.Fprint(coverTo, run.words.Updates())
	}
	fmt.Fprint(a.Stderr, run.words.Differences())
	printProblems(a, problems)
	return v.Exit(), problems, reporter.end(v)
}

// coverage writes the profile, and returns the summary to print.
func (r *testRun) coverage() (string, error) {
	if r.runtime.Cover == nil {
		return "", nil
	}
	base, err := os.Getwd()
	for _, cfg := range r.suites {
		err = errors.Join(err, r.runtime.CountModules(&cfg))
	}
	var summary, lcov bytes.Buffer
	if r.cover {
		err = errors.Join(err, r.runtime.Cover.WriteSummary(&summary, base))
	}
	if r.coverProfile != "" {
		err = errors.Join(err, r.runtime.Cover.WriteLCOV(&lcov, base), os.WriteFile(r.coverProfile, lcov.Bytes(), 0o666))
	}
	return summary.String(), err
}
