package gate

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/report"
)

type verifyFlags struct {
	outputFlags
	plan, commit string
	fresh        bool
	receipts     []string
	leading      int // how many arguments come before --receipts
}

func verifyCommand(a *app.App) *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [TARGET...] [--receipts DIR...]",
		Short: "Check that receipts prove a target at one commit",
		Long: `Pass only if every leaf of the target has an intact receipt from each of its
hosts, from a clean tree at the commit. A receipt that is missing is a hold, and
so is one that need not pass in a fresh clone: it is flaky, it ran beside ignored
files, or it was reused with narrowed inputs. A run that failed, is from other
sources, or was altered is a fail.

Each DIR is a .gate directory, or has copies of such directories anywhere below it.
The default is the .gate beside the plan.`,
		Example: `  tri gate verify
  tri gate verify deep --fresh --receipts downloads/* --commit v3.2.0`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeTargets(&f.plan),
		RunE: a.Action(func(_ *cobra.Command, args []string) (int, error) {
			if err := f.summaryFile().Check(); err != nil {
				return 0, err
			}
			return a.WithCI(f.CIFlags, f.json, func() (int, []report.Test, error) { return runVerify(a, &f, args) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.plan, "plan", defaultPlan, "read the plan from `FILE`")
	flags.StringVar(&f.commit, "commit", "HEAD", "the `SHA`, tag or branch that the receipts must be from")
	flags.BoolVar(&f.fresh, "fresh", false, "hold unless every leaf is known to have run at this commit")
	flags.Var(eachValue(func(dir string) {
		if f.receipts == nil {
			f.leading = flags.NArg()
		}
		f.receipts = append(f.receipts, dir)
	}), "receipts", "look for receipts below `DIR`; more may follow")
	f.declare(cmd)
	return cmd
}

// An eachValue is a flag that is told of each value as it is parsed.
type eachValue func(string)

func (f eachValue) Set(value string) error { f(value); return nil }
func (eachValue) String() string           { return "" }
func (eachValue) Type() string             { return "string" }

func runVerify(a *app.App, f *verifyFlags, args []string) (int, []report.Test, error) {
	if slices.Contains(f.receipts, "") {
		return 0, nil, app.Usagef("name the directories of receipts, as in --receipts .gate")
	}
	p, err := loadPlan(f.plan)
	if err != nil {
		return 0, nil, err
	}
	if len(f.receipts) == 0 {
		f.receipts, f.leading = []string{nearPath(string(record.StoreIn(p.Dir)))}, len(args)
	}
	targets, dirs := slices.Clone(args[:f.leading]), f.receipts
	for _, arg := range args[f.leading:] {
		// Taken for a directory, a target would leave a smaller one to be verified in its place.
		if !slices.Contains(p.Targets(), arg) {
			dirs = append(dirs, arg)
		} else if _, err := os.Stat(arg); err != nil {
			targets = append(targets, arg)
		} else {
			return 0, nil, app.Usagef("%q is both a target and a directory: "+
				"put a target before --receipts, and write a directory as ./%s", arg, arg)
		}
	}
	leaves, err := p.Expand(plan.Request{Targets: targets})
	if err != nil {
		return 0, nil, err
	}
	v, err := gate.Verify(p, gate.Proof{Leaves: leaves, Receipts: dirs, Revision: f.commit, Fresh: f.fresh})
	if err != nil {
		return 0, nil, err
	}
	return conclude(a, &f.outputFlags, summary{*v, p})
}
