package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

func (a *app) verdictCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "verdict [FILE...]",
		Short: "Judge test reports",
		Long: `Read test reports, from files or from standard input, and exit 0 for a pass, 1
for a fail and 2 for a hold. What the tests that did not pass printed comes
first, then the totals and the verdict.

A report in which no test ran, a build failed, a test never ended or the totals
do not add up is a fail. Each file is judged by itself, and the worst counts.`,
		Example: `  go test -json ./... | tri verdict
  tri verdict --report t27 reports/*.txt`,
		Args: cobra.ArbitraryArgs,
		RunE: a.action(func(_ *cobra.Command, files []string) (int, error) { return a.runVerdict(format, files) }),
	}
	cmd.Flags().StringVar(&format, "report", string(report.GoTestJSON), "the `FORMAT` of the reports: go-test-json or t27")
	return cmd
}

func (a *app) runVerdict(formatName string, files []string) (int, error) {
	format, err := report.ParseFormat(formatName)
	if err != nil {
		return 0, usagef("--report: %v", err)
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	worst := verdict.Pass
	for _, file := range files {
		result := a.readReport(format, file)
		worst = verdict.Worse(worst, result.Verdict)
		if result.Verdict != verdict.Pass {
			for line := range strings.Lines(result.Details()) {
				fmt.Fprintln(a.stdout, plainLine(strings.TrimRight(line, "\r\n")))
			}
		}
		label, last := "", paint(a.stdout, result.Verdict, result.Verdict.String())
		if len(files) > 1 {
			label = plainLine(file) + ": "
		}
		if result.Cause != "" {
			last += ": " + plainLine(result.Cause)
		}
		fmt.Fprintf(a.stdout, "%s%s\n%[1]s%[3]s\n", label, result.Totals, last)
	}
	if len(files) > 1 {
		fmt.Fprintln(a.stdout, paint(a.stdout, worst, worst.String()))
	}
	return worst.Exit(), nil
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
