package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/terminal"
	"github.com/trigate/trigate/internal/verdict"
)

func (a *app) verdictCommand() *cobra.Command {
	var (
		format string
		ci     ciFlags
	)
	cmd := &cobra.Command{
		Use:   "verdict [FILE...]",
		Short: "Judge test reports",
		Long: `Read test reports, from files or from standard input, and exit 0 for a pass, 1
for a fail and 2 for a hold. What the tests that did not pass printed comes
first, then the totals and the verdict.

A report in which no test ran, a build failed, a test never ended or the totals
do not add up is a fail. Each file is judged by itself, and the worst counts.`,
		Example: `  go test -json ./... | tri verdict
  go test -json ./... | tri verdict --junit tests.xml --github
  bats --tap test | tri verdict --report tap
  tri verdict --report junit reports/*.xml`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(_ *cobra.Command, files []string) (int, error) { return a.runVerdict(format, ci, files) }),
	}
	cmd.Flags().StringVar(&format, "report", string(report.GoTestJSON), "the `FORMAT` of the reports: "+report.Formats)
	ci.declareCI(cmd)
	return cmd
}

func (a *app) runVerdict(formatName string, ci ciFlags, files []string) (int, error) {
	format, err := report.ParseFormat(formatName)
	if err != nil {
		return 0, usagef("--report: %v", err)
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	if out, err := os.Stat(ci.junit); err == nil {
		for _, file := range files {
			if in, err := os.Stat(file); err == nil && os.SameFile(in, out) {
				return 0, usagef("--junit: %s is also a report to read", ci.junit)
			}
		}
	}
	return a.withCI(ci, false, func() (int, []report.Test, error) {
		worst, cases := a.judgeReports(format, files)
		if ci.wanted() {
			report.Locate(cases, ".")
		}
		return worst.Exit(), cases, nil
	})
}

func (a *app) judgeReports(format report.Format, files []string) (worst verdict.Verdict, cases []report.Test) {
	worst = verdict.Pass
	for _, file := range files {
		result := a.readReport(format, file)
		worst = verdict.Worse(worst, result.Verdict)
		cases = append(cases, result.Cases(strings.TrimSuffix("report "+file, " -"))...)
		if result.Verdict != verdict.Pass {
			for line := range strings.Lines(result.Details()) {
				fmt.Fprintln(a.stdout, plainLine(strings.TrimRight(line, "\r\n")))
			}
		}
		label, last := "", terminal.Paint(a.stdout, result.Verdict, result.Verdict.String())
		if len(files) > 1 {
			label = plainLine(file) + ": "
		}
		if result.Cause != "" {
			last += ": " + plainLine(result.Cause)
		}
		fmt.Fprintf(a.stdout, "%s%s\n%[1]s%[3]s\n", label, result.Totals, last)
	}
	if len(files) > 1 {
		fmt.Fprintln(a.stdout, terminal.Paint(a.stdout, worst, worst.String()))
	}
	return worst, cases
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
