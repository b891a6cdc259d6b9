package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/ninja"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/selection"
)

const defaultPlan = "gate.plan"

func (a *app) gateCommands() []*cobra.Command {
	return []*cobra.Command{a.gateCommand(), a.leafCommand(), a.verdictCommand()}
}

type gateFlags struct {
	gateOutput
	plan, host, shard            string
	jobs                         int
	list, ninja, force, assigned bool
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
		Example: `  tri gate                       every bounded leaf of gate.plan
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
	f.declare(cmd)
	for _, other := range []string{"list", "json", "markdown", "shard", "assigned", "jobs", "force"} {
		cmd.MarkFlagsMutuallyExclusive("ninja", other)
	}
	cmd.MarkFlagsMutuallyExclusive("list", "markdown")
	cmd.AddCommand(a.verifyCommand())
	return cmd
}

func (a *app) runGate(cmd *cobra.Command, f *gateFlags, targets []string) (int, error) {
	request, err := f.request(targets)
	if err != nil {
		return 0, err
	}
	p, err := loadPlan(f.plan)
	if err != nil {
		return 0, err
	}
	leaves, err := p.Expand(request)
	// An export has every target, and refuses an empty test only when Ninja is asked for it.
	if err != nil && (!f.ninja || len(targets) > 0) {
		return 0, err
	}
	progress := newGateProgress(a.stderr, len(leaves), terminalWidth(a.stderr))
	g := gate.New(p, gate.Options{Host: f.host, Jobs: f.jobs, Force: f.force, Progress: progress})
	switch err := g.Check(leaves); {
	case err != nil:
		return 0, err
	case f.list:
		return 0, a.listLeaves(leaves, f.json)
	case f.ninja:
		return 0, a.exportNinja(p, f.host, targets)
	}
	ctx, stop := proc.OnInterrupt(cmd.Context())
	defer stop()
	defer proc.Reraise(ctx)
	stopTicking := progress.tick()
	outcomes := g.Run(ctx, leaves)
	stopTicking()
	return a.closeGate(&f.gateOutput, gateSummary{outcomes: outcomes})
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
	return r, checkHostFlag(f.host)
}

func checkHostFlag(label string) error {
	if err := plan.CheckLabel(label); err != nil {
		return usagef("--host: %v", err)
	}
	return nil
}

func loadPlan(file string) (*plan.Plan, error) {
	p, err := plan.Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no plan %s: write one, or name it with --plan", file)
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

func (a *app) exportNinja(p *plan.Plan, host string, targets []string) error {
	tri, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := ninja.Export(p, ninja.Options{Tri: tri, Host: host, Defaults: targets})
	if err == nil {
		fmt.Fprintf(a.stderr, "%s is up to date\n", nearPath(file))
	}
	return err
}
