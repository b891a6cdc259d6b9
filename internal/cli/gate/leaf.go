package gate

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
	"github.com/trigate/trigate/internal/gate/record"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/sys/disk"
)

type leafFlags struct {
	plan, host, stamp, ceiling, report string
	skips                              []string
	seconds                            uint32
}

// LeafCommand returns tri leaf.
func LeafCommand(a *app.App) *cobra.Command {
	var f leafFlags
	cmd := &cobra.Command{
		Use:   "leaf {--plan FILE NAME | --stamp FILE --memory-ceiling N -- CMD...}",
		Short: "Run one check of a gate, for Ninja",
		Long: `Run one leaf, and exit with its verdict: 0 for a pass, 1 for a fail and 2 for a
hold. Its log and its result are kept under .gate.

With --plan the leaf is one of a plan, and does not run while its receipt
stands. What it needs is not run. With --stamp it is the command after --, and
always runs. The stamp is removed first, and written only on a pass.`,
		Example: `  tri leaf --plan gate.plan unit
  tri leaf --stamp out/unit.stamp --memory-ceiling 4GiB --report go-test-json -- go test -json ./...`,
		Args: cobra.ArbitraryArgs,
		RunE: a.Action(func(cmd *cobra.Command, args []string) (int, error) { return runLeaf(a, cmd, &f, args) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.plan, "plan", "", "take the leaf from the plan in `FILE`")
	flags.StringVar(&f.host, "host", gate.DefaultHost, "this host's `LABEL` in the receipt")
	flags.StringVar(&f.stamp, "stamp", "", "write the receipt to `FILE`")
	flags.StringVar(&f.ceiling, "memory-ceiling", "",
		"fail if a process uses more than `N` bytes, as in 4294967296 or 4GiB")
	flags.Uint32Var(&f.seconds, "timeout-seconds", 0, "fail after `N` seconds")
	flags.StringVar(&f.report, "report", "", "also judge standard output, in the `FORMAT` "+report.Formats)
	flags.StringArrayVar(&f.skips, "skips", nil, "let the report skip the tests that `PATTERN` names; may be repeated")
	for _, other := range []string{"stamp", "memory-ceiling", "timeout-seconds", "report", "skips"} {
		cmd.MarkFlagsMutuallyExclusive("plan", other)
	}
	return cmd
}

func runLeaf(a *app.App, cmd *cobra.Command, f *leafFlags, args []string) (int, error) {
	if err := checkHostFlag(f.host); err != nil {
		return 0, err
	}
	ctx, done := app.Interruptible(cmd.Context())
	defer done()
	var (
		outcome gate.Outcome
		err     error
	)
	switch {
	case f.plan != "" && len(args) == 1:
		outcome, err = runPlannedLeaf(ctx, a, f, args[0])
	case f.stamp != "" && len(args) > 0:
		outcome, err = runStampedLeaf(ctx, f, args)
	default:
		err = app.Usagef("want --plan FILE and the name of one leaf, or --stamp FILE and a command after --")
	}
	if err != nil {
		return 0, err
	}
	fmt.Fprint(a.Stdout, outcomeLine(a.Stdout, outcome), outcomeTail(outcome))
	return outcome.Verdict.Exit(), nil
}

func runPlannedLeaf(ctx context.Context, a *app.App, f *leafFlags, name string) (gate.Outcome, error) {
	p, err := loadPlan(f.plan)
	if err != nil {
		return gate.Outcome{}, err
	}
	leaf, err := p.Leaf(name)
	if err != nil {
		return gate.Outcome{}, err
	}
	g := gate.New(p, gate.Options{Host: f.host, Touch: true, Outlets: outlets()})
	return g.RunLeaf(ctx, leaf, startProgress(a.Stderr, 1, 0)), nil
}

func runStampedLeaf(ctx context.Context, f *leafFlags, command []string) (_ gate.Outcome, err error) {
	leaf := &plan.Leaf{Name: f.stamp, Command: command, Skips: f.skips, Timeout: time.Duration(f.seconds) * time.Second}
	if old, _ := disk.Read(f.stamp, f.stamp, disk.NoLimit); len(old) > 0 {
		if _, err := record.Decode(old); err != nil {
			const format = "--stamp: %s exists, and is not a receipt that tri wrote: name another file to write, or delete it"
			return gate.Outcome{}, app.Usagef(format, f.stamp)
		}
	}
	// Where a Ninja variable is empty, the flag takes the -- behind it.
	if f.ceiling != "" && f.ceiling != "--" {
		ceiling, ok := app.Bytes(f.ceiling)
		if !ok {
			const want = "bytes, as in 4294967296 or 4GiB"
			return gate.Outcome{}, app.Usagef("--memory-ceiling: found %q, want %s", f.ceiling, want)
		}
		leaf.MemoryCeiling = ceiling
	}
	if f.report != "" {
		leaf.Report, err = report.ParseFormat(f.report)
		if err != nil {
			return gate.Outcome{}, app.Usagef("--report: %v", err)
		}
	}
	if f.report == "" && len(f.skips) > 0 {
		return gate.Outcome{}, app.Usagef("--skips needs a --report to find them in")
	}
	// The build tool has announced the edge, and decided why it runs.
	return gate.RunStamped(ctx, leaf, gate.Options{Host: f.host}, startProgress(io.Discard, 1, 0))
}
