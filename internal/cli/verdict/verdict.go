// Package verdict is tri verdict, which judges the reports of any test runner.
package verdict

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

type verdictFlags struct {
	app.CIFlags
	format     string
	exec, json bool
}

// Command returns tri verdict.
func Command(a *app.App) *cobra.Command {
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
		RunE: a.Action(func(cmd *cobra.Command, args []string) (int, error) {
			return runVerdict(cmd.Context(), a, &f, args)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&f.format, "report", string(report.GoTestJSON), "the `FORMAT` of the reports: "+report.Formats)
	flags.BoolVar(&f.exec, "exec", false, "run the command after --, and judge its standard output and its exit status")
	flags.BoolVar(&f.json, "json", false, "print one JSON document")
	f.DeclareCI(cmd)
	return cmd
}

func runVerdict(ctx context.Context, a *app.App, f *verdictFlags, args []string) (int, error) {
	format, err := report.ParseFormat(f.format)
	switch {
	case err != nil:
		return 0, app.Usagef("--report: %v", err)
	case f.exec && len(args) == 0:
		return 0, app.Usagef("--exec: give the command after --")
	case len(args) == 0:
		args = []string{"-"}
	case !f.exec && isAmong(f.JUnit, args):
		return 0, app.Usagef("--junit: %s is also a report to read", f.JUnit)
	}
	if !f.exec && slices.Contains(args, "-") {
		if err := checkInput(a, f.JUnit); err != nil {
			return 0, err
		}
	}
	return a.WithCI(f.CIFlags, f.json, func() (exit int, cases []report.Test, err error) {
		all := document{Version: 1, Verdict: verdict.Pass}
		judge := func(file string, result *report.Result) {
			var own []report.Test
			if f.WantsCI() || f.json {
				own = result.Cases(strings.TrimSuffix("report "+file, " -"))
				report.Locate(own, ".")
			}
			if !f.json {
				printReport(a, file, result, !f.exec && len(args) > 1)
			}
			all.add(file, result, own)
			cases = append(cases, own...)
		}
		if f.exec {
			judge("-", execReport(ctx, a, format, args))
		} else {
			for _, file := range args {
				judge(file, readReport(a, format, file))
			}
		}
		if f.json {
			err = app.PrintJSON(a.Stdout, all)
		} else if len(all.Reports) > 1 {
			fmt.Fprintln(a.Stdout, terminal.Paint(a.Stdout, all.Verdict, all.Verdict.String()))
		}
		return all.Verdict.Exit(), cases, err
	})
}

// checkInput keeps a report that was meant to be judged from being replaced by the verdict on
// standard input, also if tri wrote it.
func checkInput(a *app.App, junit string) error {
	output := app.Output{Flag: "junit", Path: junit, Format: app.JUnit}
	info, err := os.Stat(junit)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose
	}
	if err := output.Check(); err != nil {
		return err
	}
	if file, ok := a.Stdin.(*os.File); ok {
		if input, err := file.Stat(); err == nil && os.SameFile(info, input) {
			return app.Usagef("--junit: %s is also a report to read", junit)
		}
	}
	buffered := bufio.NewReader(a.Stdin)
	a.Stdin = buffered
	if _, err := buffered.Peek(1); err != nil {
		return app.Usagef("--junit names the file to write, and standard input has no report: "+
			"to judge %s, run tri verdict --report junit %[1]s", junit)
	}
	return nil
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

func readReport(a *app.App, format report.Format, file string) *report.Result {
	if file == "-" {
		return report.Read(format, a.Stdin)
	}
	f, err := os.Open(file)
	if err != nil {
		return &report.Result{Cause: err.Error()}
	}
	defer f.Close() //nolint:errcheck // only read
	return report.Read(format, f)
}

// execReport runs a command, and ends all that it started. Its status counts as a leaf's does.
func execReport(ctx context.Context, a *app.App, format report.Format, command []string) *report.Result {
	ctx, done := app.Interruptible(ctx)
	defer done()
	spec := proc.Spec{Path: command[0], Args: command[1:], Env: gate.Inherited(), Stderr: a.Stderr}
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

func printReport(a *app.App, file string, r *report.Result, labelled bool) {
	if r.Verdict != verdict.Pass {
		for line := range strings.Lines(r.Details()) {
			fmt.Fprintln(a.Stdout, app.PlainLine(strings.TrimRight(line, "\r\n")))
		}
	}
	label, last := "", terminal.Paint(a.Stdout, r.Verdict, r.Verdict.String())
	if labelled {
		label = app.PlainLine(file) + ": "
	}
	if r.Cause != "" {
		last += ": " + app.PlainLine(r.Cause)
	}
	fmt.Fprintf(a.Stdout, "%s%s\n%[1]s%[3]s\n", label, r.Totals, last)
}
