// Package gate is tri gate, tri gate verify and tri leaf.
package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/ninja"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/tree"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/report"
)

const defaultPlan = "gate.plan"

type gateFlags struct {
	outputFlags
	plan, host, shard                         string
	jobs                                      int
	list, ninja, init, force, clean, assigned bool
}

// Command returns tri gate.
func Command(a *app.App) *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate [TARGET...]",
		Short: "Run the leaves of a release plan",
		Long: `Run the leaves of a plan side by side, and keep a receipt of each one that
passes under .gate, beside the plan. A leaf whose receipt still matches does
not run again.

A target is a leaf, a group, test (every bounded leaf; the default) or deep
(every leaf). The exit status is 0 for a pass, 1 for a fail and 2 for a hold.`,
		Example: `  tri gate --init                write a first plan for the Go modules here
  tri gate                       every bounded leaf of gate.plan
  tri gate --clean               the same in a fresh checkout, for tri gate verify
  tri gate deep --list           name every leaf, in order, and run none
  tri gate --shard 2/4 --markdown "$GITHUB_STEP_SUMMARY"
  tri gate --ninja && ninja -k 0 test`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeTargets(&f.plan),
		RunE: a.Action(func(cmd *cobra.Command, targets []string) (int, error) {
			return runGate(a, cmd, &f, targets)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.plan, "plan", defaultPlan, "read the plan from `FILE`")
	flags.StringVar(&f.host, "host", gate.DefaultHost, "this host's `LABEL` in the receipts")
	flags.BoolVar(&f.assigned, "assigned", false, "leave out the leaves whose hosts do not include this one")
	flags.StringVar(&f.shard, "shard", "", "run only slice `I/N` of the leaves, from 1")
	flags.IntVarP(&f.jobs, "jobs", "j", max(4, runtime.NumCPU()+2), "run at most `N` leaves at once")
	flags.BoolVar(&f.force, "force", false, "run leaves even if their receipts stand")
	flags.BoolVar(&f.clean, "clean", false, "run every leaf in a fresh checkout of HEAD, and keep the receipts here")
	flags.BoolVar(&f.list, "list", false, "print the leaves in order, and run none")
	flags.BoolVar(&f.ninja, "ninja", false, "write build.ninja beside the plan, and run nothing")
	flags.BoolVar(&f.init, "init", false, "write a plan for the Go modules here: tests, vet and formatting")
	f.declare(cmd)
	for _, other := range []string{"json", "shard", "assigned", "jobs", "force", "clean"} {
		cmd.MarkFlagsMutuallyExclusive("init", "ninja", other)
	}
	for _, other := range []string{"markdown", "junit", "github"} {
		cmd.MarkFlagsMutuallyExclusive("init", "ninja", "list", other)
	}
	cmd.AddCommand(verifyCommand(a))
	return cmd
}

func runGate(a *app.App, cmd *cobra.Command, f *gateFlags, targets []string) (int, error) {
	request, err := f.request(targets)
	switch {
	case err != nil:
		return 0, err
	case f.init && len(targets) > 0:
		return 0, app.Usagef("--init takes no target; --plan names the file to write")
	case f.init && cmd.Flags().Changed("plan"):
		return 0, initPlan(a, f.plan)
	case f.init:
		return 0, initPlan(a, "")
	}
	if err := f.summaryFile().Check(); err != nil {
		return 0, err
	}
	ctx, done := app.Interruptible(cmd.Context())
	defer done()
	return a.WithCI(f.CIFlags, f.json, func() (int, []report.Test, error) { return runPlan(ctx, a, f, request) })
}

func runPlan(ctx context.Context, a *app.App, f *gateFlags, request plan.Request) (int, []report.Test, error) {
	p, err := loadPlan(f.plan)
	if err != nil {
		return 0, nil, err
	}
	options := gate.Options{Host: f.host, Jobs: f.jobs, Force: f.force, Outlets: outlets(f.markdown, f.JUnit)}
	if f.clean {
		clean, err := gate.CheckOut(ctx, p, options.Outlets)
		if err != nil {
			return 0, nil, fmt.Errorf("--clean: %w", err)
		}
		defer removeCheckout(a, clean)
		announceCheckout(a, clean.Source)
		// A receipt that stood would be of a run somewhere else.
		p, options.Store, options.Env, options.Force = clean.Plan, clean.Store, clean.Env, true
	}
	leaves, err := p.Expand(request)
	// An export has every target, and refuses an empty test only when Ninja is asked for it.
	if err != nil && (!f.ninja || len(request.Targets) > 0) {
		return 0, nil, err
	}
	g := gate.New(p, options)
	if err := g.Check(leaves); err != nil {
		return 0, nil, err
	}
	switch {
	case f.list:
		return 0, nil, listLeaves(a, leaves, f.json)
	case f.ninja:
		return 0, nil, exportNinja(a, p, f.host, request.Targets)
	}
	live := startProgress(a.Stderr, len(leaves), terminal.Columns(a.Stderr))
	outcomes := g.Run(ctx, leaves, live)
	live.Stop()
	return conclude(a, &f.outputFlags, summary{gate.Verification{Outcomes: outcomes}, p})
}

// outlets returns where this process reports: its streams, and the files.
func outlets(files ...string) tree.Outlets {
	return tree.Outlets{Streams: []*os.File{os.Stdout, os.Stderr}, Files: files}
}

func announceCheckout(a *app.App, source tree.Checkout) {
	line := fmt.Sprintf("in a fresh checkout of %.12s", source.Commit)
	if len(source.Changes) > 0 {
		line += ", without the change to " + source.Changes[0].Name
	}
	if len(source.Changes) > 1 {
		line += fmt.Sprintf(" and %d more", len(source.Changes)-1)
	}
	fmt.Fprintln(a.Stderr, app.PlainLine(line))
}

func removeCheckout(a *app.App, clean *gate.Clean) {
	if err := clean.Remove(); err != nil {
		fmt.Fprintln(a.Stderr, "tri: the fresh checkout is left behind:", err)
	}
}

func (f *gateFlags) request(targets []string) (r plan.Request, err error) {
	r.Targets = targets
	if f.assigned {
		r.AssignedTo = f.host
	}
	if f.jobs < 1 {
		return r, app.Usagef("--jobs: found %d, want at least 1", f.jobs)
	}
	shard, err := selection.ParseShard(f.shard)
	if err != nil {
		return r, app.Usagef("--shard: %v", err)
	}
	r.Shard, r.Shards = shard.Index, shard.Count
	if f.list { // it leaves no receipt, and so may ask about any host
		return r, nil
	}
	return r, checkHostFlag(f.host)
}

func checkHostFlag(label string) error {
	if err := plan.CheckLabel(label); err != nil {
		return app.Usagef("--host: %v", err)
	}
	if host.IsPlatform(label) && label != gate.DefaultHost {
		return app.Usagef("--host: this host is %s, and cannot leave receipts for %s", gate.DefaultHost, label)
	}
	return nil
}

func loadPlan(file string) (*plan.Plan, error) {
	p, err := plan.Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no plan %s: write one with --init, or name it with --plan", file)
	}
	return p, err
}

func completeTargets(file *string) func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		p, err := plan.Load(*file)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return p.Targets(), cobra.ShellCompDirectiveNoFileComp
	}
}

func exportNinja(a *app.App, p *plan.Plan, label string, targets []string) error {
	tri, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := ninja.Export(p, ninja.Options{Tri: tri, Host: label, Defaults: targets})
	if err == nil {
		fmt.Fprintf(a.Stderr, "%s is up to date\n", nearPath(file))
	}
	return err
}
