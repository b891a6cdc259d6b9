package mutate

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/mutate/golang"
	"github.com/trigate/trigate/internal/mutate/publish"
	"github.com/trigate/trigate/internal/mutate/revert"
	mutatetri "github.com/trigate/trigate/internal/mutate/tri"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
)

func (a command) revertCommand() *cobra.Command {
	var flags commonFlags
	var github bool
	req := revert.Request{Finders: []revert.Finder{golang.ChangedSuites, mutatetri.ChangedSuites}}
	cmd := &cobra.Command{
		Use:   "revert --since REF",
		Short: "Show that a change comes with a test that fails without it",
		Long: `tri mutate revert puts back, in a copy, all that has changed since the merge base
with REF, except tests, cases and expectations. It runs the tests that are new or
changed, and lists those that fail there, and those that do not.

It exits 0 if one fails without the change and passes with it, or if no source
file has changed. It exits 2 if none compiles without the change, and else 1.`,
		Example: `  tri mutate revert --since origin/main --github
  tri mutate revert --since HEAD --keep 'examples/**'`,
		Args: cobra.NoArgs,
		RunE: a.Action(func(cmd *cobra.Command, _ []string) (_ int, err error) {
			req.Options, err = flags.parse()
			if err == nil {
				err = app.RefuseEmpty(cmd, "since")
			}
			if err == nil {
				err = checkGlobs("keep", req.Keep)
			}
			if err != nil {
				return 0, err
			}
			ctx, done := app.Interruptible(cmd.Context())
			defer done()
			live := a.startProgress("reading the change")
			req.Stage = live.noteStage
			r := revert.Run(ctx, req)
			live.Stop()
			return r.Verdict.Exit(), a.publishRevert(r, flags.json, github)
		}),
	}
	flags.declareBounds(cmd)
	set := cmd.Flags()
	set.StringVar(&req.Since, "since", "", "take back what has changed since the merge base with `REF`")
	set.StringArrayVar(&req.Keep, "keep", nil, "files that match this `GLOB` belong to the tests too; may be repeated")
	set.BoolVar(&github, "github", false, "also print GitHub annotations, unless it passes")
	_ = cmd.MarkFlagRequired("since") // fails only for a flag that does not exist
	return cmd
}

func (a command) publishRevert(r *revert.Report, asJSON, github bool) (err error) {
	annotations := a.Stdout
	if asJSON {
		annotations, err = a.Stderr, app.PrintJSON(a.Stdout, r)
	} else {
		a.inertIf(github).printRevert(r)
	}
	if github {
		for _, each := range publish.RevertAnnotations(r) {
			fmt.Fprintln(annotations, each)
		}
	}
	return err
}

var outcomeColours = map[revert.Outcome]verdict.Verdict{
	revert.Proves: verdict.Pass, revert.Unviable: verdict.Hold, revert.Undecided: verdict.Hold,
	revert.Passes: verdict.Fail, revert.Failing: verdict.Fail,
}

func (a command) printRevert(r *revert.Report) {
	if len(r.Reverted) > 0 {
		fmt.Fprintf(a.Stdout, "put back: %s\n", render.OneLine(mutate.Few(r.Reverted)))
	}
	// The proofs come last, where a long list cannot push them off the screen.
	outcomes := []revert.Outcome{revert.Passes, revert.Unviable, revert.Undecided, revert.Failing, revert.Proves}
	for _, outcome := range outcomes {
		if r.Count(outcome) > 0 {
			fmt.Fprintln(a.Stdout, terminal.Paint(a.Stdout, outcomeColours[outcome], outcome.Meaning()+":"))
		}
		said := ""
		for _, t := range r.Tests {
			if t.Outcome != outcome {
				continue
			}
			fmt.Fprintf(a.Stdout, "  %s:%d: %s\n", render.OneLine(t.File), t.Line, render.OneLine(t.Name))
			if t.Detail != "" && t.Detail != said {
				a.printLed("    ", t.Detail)
			}
			said = t.Detail
		}
	}
	if r.Error != "" {
		fmt.Fprintf(a.Stderr, "tri: mutate: %s\n", render.Printable(r.Error))
		return
	}
	fmt.Fprintln(a.Stdout, terminal.Paint(a.Stdout, r.Verdict, render.OneLine(r.Cause)+": "+r.Verdict.String()))
}
