package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/ninja"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/keys/selection"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/sys/proc"
)

const defaultPlan = "gate.plan"

func (a *app) gateCommands() []*cobra.Command {
	return []*cobra.Command{a.gateCommand(), a.leafCommand(), a.verdictCommand()}
}

type gateFlags struct {
	gateOutput
	plan, host, shard                  string
	jobs                               int
	list, ninja, init, force, assigned bool
}

func (a *app) gateCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate [TARGET...]",
		Short: "Run the leaves of a release plan",
		Long: `Run the leaves of a plan side by side, and keep a receipt of each one that
passes under .gate, beside the plan. A leaf whose receipt still matches does
not run again.

A target is a leaf, a group, test (every bounded leaf; the default) or deep
(every leaf). The exit status is 0 for a pass, 1 for a fail and 2 for a hold.`,
		Example: `  tri gate --init                write a first plan for this Go module
  tri gate                       every bounded leaf of gate.plan
  tri gate deep --list           name every leaf, in order, and run none
  tri gate --shard 2/4 --markdown "$GITHUB_STEP_SUMMARY"
  tri gate --ninja && ninja -k 0 test`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeTargets(&f.plan),
		RunE:              a.action(func(cmd *cobra.Command, targets []string) (int, error) { return a.runGate(cmd, &f, targets) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.plan, "plan", defaultPlan, "read the plan from `FILE`")
	flags.StringVar(&f.host, "host", gate.DefaultHost, "this host's `LABEL` in the receipts")
	flags.BoolVar(&f.assigned, "assigned", false, "leave out the leaves whose hosts do not include this one")
	flags.StringVar(&f.shard, "shard", "", "run only slice `I/N` of the leaves, from 1")
	flags.IntVarP(&f.jobs, "jobs", "j", max(4, runtime.NumCPU()+2), "run at most `N` leaves at once")
	flags.BoolVar(&f.force, "force", false, "run leaves even if their receipts stand")
	flags.BoolVar(&f.list, "list", false, "print the leaves in order, and run none")
	flags.BoolVar(&f.ninja, "ninja", false, "write build.ninja beside the plan, and run nothing")
	flags.BoolVar(&f.init, "init", false, "write a plan for this Go module: tests, vet and formatting")
	f.declare(cmd)
	for _, other := range []string{"json", "shard", "assigned", "jobs", "force"} {
		cmd.MarkFlagsMutuallyExclusive("init", "ninja", other)
	}
	for _, other := range []string{"markdown", "junit", "github"} {
		cmd.MarkFlagsMutuallyExclusive("init", "ninja", "list", other)
	}
	cmd.AddCommand(a.verifyCommand())
	return cmd
}

func (a *app) runGate(cmd *cobra.Command, f *gateFlags, targets []string) (int, error) {
	request, err := f.request(targets)
	switch {
	case err != nil:
		return 0, err
	case f.init && len(targets) > 0:
		return 0, usagef("--init takes no target; --plan names the file to write")
	case f.init && cmd.Flags().Changed("plan"):
		return 0, a.initPlan(f.plan)
	case f.init:
		return 0, a.initPlan("")
	}
	ctx, stop := proc.OnInterrupt(cmd.Context())
	defer stop()
	defer proc.Reraise(ctx)
	return a.withCI(f.ciFlags, f.json, func() (int, []report.Test, error) { return a.runPlan(ctx, f, request) })
}

func (a *app) runPlan(ctx context.Context, f *gateFlags, request plan.Request) (int, []report.Test, error) {
	p, err := loadPlan(f.plan)
	if err != nil {
		return 0, nil, err
	}
	leaves, err := p.Expand(request)
	// An export has every target, and refuses an empty test only when Ninja is asked for it.
	if err != nil && (!f.ninja || len(request.Targets) > 0) {
		return 0, nil, err
	}
	g := gate.New(p, gate.Options{Host: f.host, Jobs: f.jobs, Force: f.force})
	switch err := g.Check(leaves); {
	case err != nil:
		return 0, nil, err
	case f.list:
		return 0, nil, a.listLeaves(leaves, f.json)
	case f.ninja:
		return 0, nil, a.exportNinja(p, f.host, request.Targets)
	}
	progress := startGateProgress(a.stderr, len(leaves), terminal.Columns(a.stderr))
	outcomes := g.Run(ctx, leaves, progress)
	progress.Stop()
	return a.closeGate(&f.gateOutput, gateSummary{plan: p, outcomes: outcomes})
}

func (f *gateFlags) request(targets []string) (r plan.Request, err error) {
	r.Targets = targets
	if f.assigned {
		r.AssignedTo = f.host
	}
	if f.jobs < 1 {
		return r, usagef("--jobs: found %d, want at least 1", f.jobs)
	}
	shard, err := selection.ParseShard(f.shard)
	if err != nil {
		return r, usagef("--shard: %v", err)
	}
	r.Shard, r.Shards = shard.Index, shard.Count
	if f.list { // it leaves no receipt, and so may ask about any host
		return r, nil
	}
	return r, checkHostFlag(f.host)
}

func checkHostFlag(label string) error {
	if err := plan.CheckLabel(label); err != nil {
		return usagef("--host: %v", err)
	}
	if host.IsPlatform(label) && label != gate.DefaultHost {
		return usagef("--host: this host is %s, and cannot leave receipts for %s", gate.DefaultHost, label)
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

func completeTargets(file *string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		p, err := plan.Load(*file)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return p.Targets(), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) exportNinja(p *plan.Plan, label string, targets []string) error {
	tri, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := ninja.Export(p, ninja.Options{Tri: tri, Host: label, Defaults: targets})
	if err == nil {
		fmt.Fprintf(a.stderr, "%s is up to date\n", nearPath(file))
	}
	return err
}
