// Package mutate is tri mutate.
package mutate

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/golang"
	mutatetri "github.com/trigate/trigate/internal/mutate/tri"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/proc"
)

// A command is a run of tri mutate.
type command struct{ *app.App }

// Command returns tri mutate.
func Command(base *app.App) *cobra.Command {
	a := command{base}
	cmd := &cobra.Command{
		Use:   "mutate {run|spec|plant|revert}",
		Short: "Show that the tests can fail, by giving them bugs to find",
		Long: `tri mutate puts bugs into a copy of your code, runs the tests against each and
tells whether they noticed. The originals are never written to.`,
		Example: `  tri mutate run --since main
  tri mutate spec --file queue.go
  tri mutate plant --file a/queue.tri --line 12 --from '<=' --to '<'
  tri mutate revert --since main`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return app.Usagef("mutate needs a command: run, spec, plant or revert")
		},
	}
	cmd.AddCommand(a.runCommand(), a.specCommand(), a.plantCommand(), a.revertCommand())
	return cmd
}

// commonFlags are those that the commands share.
type commonFlags struct {
	ceiling string
	json    bool
	options mutate.Options
}

func (f *commonFlags) declare(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.options.Packages, "pkg", nil,
		"test these Go `packages` (default ./...), or this directory of .tri tests; may be repeated")
	f.declareBounds(cmd)
}

// declareBounds declares all but the flag that chooses tests.
func (f *commonFlags) declareBounds(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVar(&f.options.Write, "write", nil, "let the tests write to this `DIR` too; may be repeated")
	set.DurationVar(&f.options.Timeout, "timeout", 0,
		"call a mutant hung after this `duration` (default: drawn from the baseline)")
	set.StringVar(&f.ceiling, "memory-ceiling", fmt.Sprintf("%dGiB", proc.DefaultMemoryCeiling>>30),
		"end a process or a case that uses more than `N` bytes")
	set.BoolVar(&f.json, "json", false, "print the result as JSON")
	app.ModulePathFlag(cmd, &f.options.ModulePath)
}

func fileFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "file", "", "the `file` to make mutants of")
	_ = cmd.MarkFlagRequired("file") // fails only for a flag that does not exist
}

func (f *commonFlags) parse() (mutate.Options, error) {
	opts := f.options
	opts.Languages = []mutate.Language{golang.Language{}, mutatetri.Language{}}
	ceiling, ok := app.Bytes(f.ceiling)
	switch {
	case !ok || ceiling == 0:
		return opts, app.Usagef("--memory-ceiling: found %q, want a size such as 512MiB", f.ceiling)
	case opts.Timeout < 0:
		return opts, app.Usagef("--timeout: found %v, want a duration above 0", opts.Timeout)
	}
	opts.Write = nil
	for _, dir := range f.options.Write {
		resolved, err := disk.Real(dir)
		if err != nil || dir == "" {
			return opts, app.Usagef("--write: found %q, want a directory that exists", dir)
		}
		opts.Write = append(opts.Write, resolved)
	}
	dirs, err := app.ModulePath(opts.ModulePath)
	opts.ModulePath, opts.MemoryCeiling = dirs, ceiling
	return opts, err
}

func checkGlobs(flag string, globs []string) error {
	for _, glob := range globs {
		if glob == "" || !doublestar.ValidatePattern(filepath.ToSlash(glob)) {
			return app.Usagef("--%s: found %q, want a glob such as '*_string.go' or 'internal/gen/**'", flag, glob)
		}
	}
	return nil
}

// inertIf returns a command whose text, if it goes to GitHub, cannot read as workflow commands.
func (a command) inertIf(github bool) command {
	if !github {
		return a
	}
	return command{&app.App{Stdout: report.Inert(a.Stdout), Stderr: report.Inert(a.Stderr)}}
}

func (a command) plantCommand() *cobra.Command {
	var flags commonFlags
	var p mutate.Planting
	var format string
	cmd := &cobra.Command{
		Use:   "plant --file F --line N --from OLD --to NEW [--expect TEST]... [--report FORMAT -- CMD...]",
		Short: "Plant one bug, and name the tests that catch it",
		Long: `tri mutate plant replaces OLD, which must occur once on line N, in a copy of F. It
runs the tests on the clean file, then on the mutant, and prints KILLED with the
tests that fail, or SURVIVED, HUNG or UNVIABLE.

A .tri file is judged by its own or its project's tests, a .go file by go test,
and any file by CMD, in which {file} is the copy.

It exits 0 only on a kill, and with --expect only if exactly those tests fail.`,
		Example: `  tri mutate plant --file a/queue.tri --line 12 --from '<=' --to '<' --expect full-queue
  tri mutate plant --file queue.go --line 30 --from 'n + 1' --to n --pkg ./queue
  tri mutate plant --file gain.t27 --line 7 --from 0 --to x --report t27 -- t27c test-report {file}`,
		RunE: a.Action(func(cmd *cobra.Command, args []string) (_ int, err error) {
			p.Options, err = flags.parse()
			if err != nil {
				return 0, err
			}
			p.Command, p.Format, err = mutantCommand(cmd, args, format)
			if err != nil {
				return 0, err
			}
			if !flags.json {
				p.Made = a.printMutant
			}
			ctx, done := app.Interruptible(cmd.Context())
			defer done()
			return a.show(mutate.Plant(ctx, p), flags.json, a.printPlanted)
		}),
	}
	flags.declare(cmd)
	fileFlag(cmd, &p.File)
	set := cmd.Flags()
	set.IntVar(&p.Line, "line", 0, "the `number` of the line to change, from 1")
	set.StringVar(&p.From, "from", "", "the `text` to replace")
	set.StringVar(&p.To, "to", "", "the `text` to put in its place")
	set.StringArrayVar(&p.Expect, "expect", nil, "a `test` that must fail, by its path or a unique tail of it; may be repeated")
	set.StringVar(&format, "report", "", "read the standard output of CMD in the `FORMAT` go-test-json or t27")
	for _, name := range []string{"line", "from", "to"} {
		_ = cmd.MarkFlagRequired(name)
	}
	cmd.MarkFlagsMutuallyExclusive("report", "pkg")
	cmd.MarkFlagsMutuallyExclusive("report", "module-path")
	return cmd
}

// mutantCommand returns the command after --, if there is one, and its report's format.
func mutantCommand(cmd *cobra.Command, args []string, formatName string) ([]string, report.Format, error) {
	stray, command := app.SplitAtDash(cmd, args)
	switch {
	case len(stray) > 0:
		return nil, "", app.Usagef("found %q, but a command goes after --", stray[0])
	case len(command) == 0 && formatName == "":
		return nil, "", nil
	case len(command) == 0 || formatName == "":
		return nil, "", app.Usagef("--report FORMAT and a command after -- go together")
	}
	format, err := report.ParseFormat(formatName)
	if err != nil {
		return nil, "", app.Usagef("--report: %v", err)
	}
	return command, format, nil
}

// campaignFlags are those that run and spec share.
type campaignFlags struct {
	commonFlags
	campaign  mutate.Campaign
	operators string
}

func (f *campaignFlags) declare(cmd *cobra.Command, operators string) {
	f.commonFlags.declare(cmd)
	set := cmd.Flags()
	set.StringVar(&f.operators, "operators", operators,
		"make these kinds of change: all, basic, or `names` separated by commas")
	set.IntVar(&f.campaign.Max, "max", 0, "try at most `N` mutants, spread evenly over the code")
	set.IntVar(&f.options.Jobs, "jobs", 0, "run `N` tests at once (default: one for each core)")
	set.BoolVar(&f.options.BuildEach, "build-each", false,
		"compile each Go mutant by itself, and not behind a switch; far slower")
}

func (f *campaignFlags) parse(cmd *cobra.Command) (c mutate.Campaign, err error) {
	c = f.campaign
	c.Options, err = f.commonFlags.parse()
	if err != nil {
		return c, err
	}
	if c.Max < 1 && cmd.Flags().Changed("max") || c.Jobs < 1 && cmd.Flags().Changed("jobs") {
		return c, app.Usagef("--max and --jobs must be at least 1")
	}
	c.Operators, err = mutate.ParseOperators(f.operators)
	if err != nil {
		return c, app.Usagef("--operators: %v", err)
	}
	return c, nil
}

func (a command) specCommand() *cobra.Command {
	var flags campaignFlags
	var file string
	cmd := &cobra.Command{
		Use:   "spec --file F [--fn NAME] [--operators all] [--max N] [--jobs N]",
		Short: "Make the mutants of a file, and list those that no test catches",
		Long: `tri mutate spec makes mutants of a .tri or .go file from its syntax: it flips a
comparison, swaps logic or arithmetic, drops a guard or a step of one, or returns
the zero value; --operators all makes more kinds. It tries each that a test
reaches, and lists those not killed. A line with the comment mutate:skip is left out.

It exits 0 only if a mutant was killed, and none survived or was unreached.`,
		Example: `  tri mutate spec --file a/queue.tri
  tri mutate spec --file queue.go --fn Queue.Push --pkg .
  tri mutate spec --file parser.go --max 50 --json`,
		Args: cobra.NoArgs,
		RunE: a.Action(a.campaign(flags.parse,
			func(ctx context.Context, c mutate.Campaign, _ []string) *mutate.Report {
				return mutate.Spec(ctx, c, file)
			},
			func(r *mutate.Report) (int, error) { return a.show(r, flags.json, a.printSpec) })),
	}
	flags.declare(cmd, "basic")
	fileFlag(cmd, &file)
	cmd.Flags().StringVar(&flags.campaign.Function, "fn", "",
		"change only the function of this `name`; a method is NAME or TYPE.NAME")
	return cmd
}

// campaign returns the action that conducts a campaign, with its progress shown, until it ends or is interrupted.
func (a command) campaign(
	parse func(*cobra.Command) (mutate.Campaign, error),
	conduct func(context.Context, mutate.Campaign, []string) *mutate.Report,
	publish func(*mutate.Report) (int, error),
) func(*cobra.Command, []string) (int, error) {
	return func(cmd *cobra.Command, args []string) (int, error) {
		c, err := parse(cmd)
		if err != nil {
			return 0, err
		}
		ctx, done := app.Interruptible(cmd.Context())
		defer done()
		live := a.startProgress("making mutants")
		c.Progress, c.Stage = live.note, live.noteStage
		r := conduct(ctx, c, args)
		live.Stop()
		return publish(r)
	}
}

// show prints r, which after an interrupt has the results so far, and returns its status.
func (a command) show(r *mutate.Report, asJSON bool, text func(*mutate.Report)) (int, error) {
	if asJSON {
		return r.Verdict.Exit(), app.PrintJSON(a.Stdout, r)
	}
	text(r)
	a.printTrouble(r)
	return r.Verdict.Exit(), nil
}
