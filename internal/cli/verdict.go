package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

type verdictFlags struct {
	ciFlags
	format     string
	exec, json bool
}

// A judgedReport is a result, and the file that it was read from: "-" for a stream.
type judgedReport struct {
	*report.Result
	file  string
	cases []report.Test
}

func (a *app) verdictCommand() *cobra.Command {
	var f verdictFlags
	cmd := &cobra.Command{
		Use:   "verdict [FILE... | --exec -- CMD...]",
		Short: "Judge test reports",
		Long: `Read test reports, from files or from standard input, and exit 0 for a pass, 1
for a fail and 2 for a hold. What the tests that did not pass printed comes
first, then the totals and the verdict.

A report in which no test ran, a build failed, a test never ended or the totals
do not add up is a fail. Each file is judged by itself, and the worst counts.`,
		Example: `  go test -json ./... | tri verdict
  tri verdict --junit tests.xml --github --exec -- go test -json ./...
  bats --tap test | tri verdict --report tap
  tri verdict --report junit reports/*.xml`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(cmd *cobra.Command, args []string) (int, error) { return a.runVerdict(cmd.Context(), &f, args) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "report", string(report.GoTestJSON), "the `FORMAT` of the reports: "+report.Formats)
	flags.BoolVar(&f.exec, "exec", false, "run the command after --, and judge its standard output and its exit status")
	flags.BoolVar(&f.json, "json", false, "print one JSON document")
	f.declareCI(cmd)
	return cmd
}

func (a *app) runVerdict(ctx context.Context, f *verdictFlags, args []string) (int, error) {
	format, err := report.ParseFormat(f.format)
	switch {
	case err != nil:
		return 0, usagef("--report: %v", err)
	case f.exec && len(args) == 0:
		return 0, usagef("--exec: give the command after --")
	case len(args) == 0:
		args = []string{"-"}
	case !f.exec && isAmong(f.junit, args):
		return 0, usagef("--junit: %s is also a report to read", f.junit)
	}
	return a.withCI(f.ciFlags, f.json, func() (exit int, cases []report.Test, err error) {
		var reports []judgedReport
		judge := func(file string, result *report.Result) {
			r := judgedReport{Result: result, file: file}
			if f.wanted() || f.json {
				r.cases = result.Cases(strings.TrimSuffix("report "+file, " -"))
				report.Locate(r.cases, ".")
			}
			if !f.json {
				a.printReport(r, !f.exec && len(args) > 1)
			}
			reports, cases = append(reports, r), append(cases, r.cases...)
		}
		if f.exec {
			judge("-", a.execReport(ctx, format, args))
		} else {
			for _, file := range args {
				judge(file, a.readReport(format, file))
			}
		}
		worst := verdict.Pass
		for _, r := range reports {
			worst = verdict.Worse(worst, r.Verdict)
		}
		if f.json {
			err = a.printVerdictJSON(worst, reports)
		} else if len(reports) > 1 {
			fmt.Fprintln(a.stdout, terminal.Paint(a.stdout, worst, worst.String()))
		}
		return worst.Exit(), cases, err
	})
}

func isAmong(file string, others []string) bool {
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	for _, other := range others {
		if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
			return true
		}
	}
	return false
}

func (a *app) readReport(format report.Format, file string) *report.Result {
	if file == "-" {
		return report.Read(format, a.stdin)
	}
	f, err := os.Open(file)
	if err != nil {
		return &report.Result{Cause: err.Error()}
	}
	defer f.Close() //nolint:errcheck // only read
	return report.Read(format, f)
}

// execReport runs a command, and ends all that it started. Its status counts as a leaf's does.
func (a *app) execReport(ctx context.Context, format report.Format, command []string) *report.Result {
	ctx, stop := proc.OnInterrupt(ctx)
	defer stop()
	defer proc.Reraise(ctx)
	spec := proc.Spec{Path: command[0], Args: command[1:], Env: gate.Inherited(), Stderr: a.stderr}
	var status int
	result, err := report.ReadFrom(format, func(w io.Writer) (err error) {
		spec.Stdout = w
		status, err = proc.Run(ctx, spec)
		return err
	})
	v, cause := result.WithExit(status)
	if err != nil {
		v, cause = verdict.Fail, err.Error()
	}
	result.Verdict, result.Cause = v, cause
	return result
}

func (a *app) printReport(r judgedReport, labelled bool) {
	if r.Verdict != verdict.Pass {
		for line := range strings.Lines(r.Details()) {
			fmt.Fprintln(a.stdout, plainLine(strings.TrimRight(line, "\r\n")))
		}
	}
	label, last := "", terminal.Paint(a.stdout, r.Verdict, r.Verdict.String())
	if labelled {
		label = plainLine(r.file) + ": "
	}
	if r.Cause != "" {
		last += ": " + plainLine(r.Cause)
	}
	fmt.Fprintf(a.stdout, "%s%s\n%[1]s%[3]s\n", label, r.Totals, last)
}
