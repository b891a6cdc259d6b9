package mutate

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/publish"
	"github.com/trigate/trigate/internal/result/verdict"
)

// runFlags are those of tri mutate run.
type runFlags struct {
	campaignFlags
	shard         string
	minScore      float64
	stryker, html app.Output
	github        bool
}

func (a command) runCommand() *cobra.Command {
	flags := runFlags{
		stryker: app.Output{Flag: "stryker", Format: app.Stryker},
		html:    app.Output{Flag: "html", Format: app.HTML},
	}
	cmd := &cobra.Command{
		Use:   "run [PACKAGE|FILE...]",
		Short: "Score the tests of a module, or of the lines that a change touches",
		Long: `tri mutate run makes the mutants of Go packages, .tri projects or single files, by
default of ./..., and tries each against the tests that reach it. It lists those
that the tests miss, and a score for each package. Tests and generated files are
not mutated, nor is a line with the comment mutate:skip.

It exits 0 if no mutant survives or is unreached, or with --min-score if enough
are killed or hung.`,
		Example: `  tri mutate run --html mutants.html
  tri mutate run --since origin/main --github
  tri mutate run ./parser --min-score 85 --shard 2/4`,
		RunE: a.Action(a.campaign(flags.parse, mutate.Run,
			func(r *mutate.Report) (int, error) { return r.Verdict.Exit(), a.publishRun(&flags, r) })),
	}
	flags.declare(cmd, "all")
	set := cmd.Flags()
	set.StringVar(&flags.campaign.Since, "since", "", "change only the lines that are new since the merge base with `REF`")
	set.StringArrayVar(&flags.campaign.Exclude, "exclude", nil,
		"leave out the files that match this `GLOB`; may be repeated")
	set.BoolVar(&flags.campaign.List, "list", false, "list the mutants, and run no test")
	set.StringVar(&flags.shard, "shard", "", "try one slice of the mutants, as `I/N`")
	set.Float64Var(&flags.minScore, "min-score", 0, "pass if at least `N` percent are killed or hung")
	set.StringVar(&flags.stryker.Path, "stryker", "", "also write the result to `FILE` in Stryker's report format")
	set.StringVar(&flags.html.Path, "html", "", "also write the result to `FILE` as a web page")
	set.BoolVar(&flags.github, "github", false, "also print a GitHub annotation for each mutant that is missed")
	for _, needsResults := range []string{"min-score", "stryker", "html", "github"} {
		cmd.MarkFlagsMutuallyExclusive("list", needsResults)
	}
	return cmd
}

func (f *runFlags) parse(cmd *cobra.Command) (mutate.Campaign, error) {
	c, err := f.campaignFlags.parse(cmd)
	if err != nil {
		return c, err
	}
	if err := app.RefuseEmpty(cmd, "since", "shard", "stryker", "html"); err != nil {
		return c, err
	}
	if err := cmp.Or(checkGlobs("exclude", c.Exclude), f.stryker.Check(), f.html.Check()); err != nil {
		return c, err
	}
	c.Shard, err = selection.ParseShard(f.shard)
	if err != nil {
		return c, app.Usagef("--shard: %v", err)
	}
	if cmd.Flags().Changed("min-score") {
		if isPercentage := 0 <= f.minScore && f.minScore <= 100; !isPercentage {
			return c, app.Usagef("--min-score: found %v, want a percentage from 0 to 100", f.minScore)
		}
		c.MinScore = &f.minScore
	}
	return c, nil
}

// publishRun gives r in every form that is asked for. One that fails costs no other.
func (a command) publishRun(flags *runFlags, r *mutate.Report) (err error) {
	annotations := a.Stdout
	switch {
	case flags.json:
		annotations, err = a.Stderr, app.PrintJSON(a.Stdout, r)
	case flags.campaign.List:
		a.printList(r)
	default:
		a.inertIf(flags.github).printRun(r, flags.minScore)
	}
	if flags.github {
		for _, each := range publish.Annotations(r) {
			fmt.Fprintln(annotations, each)
		}
	}
	return errors.Join(err, writeFile(flags.stryker, r, publish.Stryker), writeFile(flags.html, r, publish.HTML))
}

// writeFile leaves an earlier report alone if this run could try no mutant.
func writeFile(to app.Output, r *mutate.Report, format func(*mutate.Report) ([]byte, error)) error {
	_, err := os.Stat(to.Path)
	hasResult := len(r.Mutants) > 0 || r.Verdict == verdict.Pass
	if to.Path == "" || (err == nil && !hasResult) {
		return nil
	}
	data, err := format(r)
	if err != nil {
		return err
	}
	return to.Write(data)
}
