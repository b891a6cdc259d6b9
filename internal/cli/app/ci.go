package app

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/result/verdict"
)

// CIFlags ask for a command's results in the forms that CI systems show.
type CIFlags struct {
	JUnit  string
	github bool
}

// DeclareCI declares --junit and --github.
func (f *CIFlags) DeclareCI(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.JUnit, "junit", "", "also write the results to `FILE`, as JUnit XML")
	cmd.Flags().BoolVar(&f.github, "github", false, "also print a GitHub annotation for each failure and hold")
}

// WantsCI reports whether either form was asked for.
func (f *CIFlags) WantsCI() bool { return f.JUnit != "" || f.github }

// WithCI calls run, and reports the cases that it returns as f asks. If stdout
// is JSON, annotations go to stderr, which GitHub reads too.
func (a *App) WithCI(f CIFlags, isJSON bool, run func() (exit int, cases []report.Test, err error)) (int, error) {
	junit := Output{Flag: "junit", Path: f.JUnit, Format: JUnit}
	if err := junit.Check(); err != nil {
		return 0, err
	}
	annotations := a.Stdout
	if isJSON {
		annotations = a.Stderr
	}
	if f.github {
		a.Stderr = report.Inert(a.Stderr)
		if !isJSON {
			a.Stdout = report.Inert(a.Stdout)
		}
	}
	exit, cases, err := run()
	if errors.As(err, new(UsageError)) { // nothing ran, so there is no result
		return exit, err
	}

	// Whatever went wrong outside the cases must not leave them all green.
	v := verdict.FromExit(exit)
	explained := slices.ContainsFunc(cases, func(t report.Test) bool { return t.Verdict <= v })
	if err != nil {
		cases = append(cases, report.Test{Name: "tri", Output: err.Error()})
	} else if v != verdict.Pass && !explained {
		cases = append(cases, report.Test{Name: "tri", Verdict: v, Output: fmt.Sprint("exit status ", exit)})
	}
	if f.github {
		for _, annotation := range report.Annotations(cases) {
			fmt.Fprintln(annotations, annotation)
		}
	}
	if f.JUnit != "" {
		err = errors.Join(err, writeJUnit(junit, cases))
	}
	return exit, err
}

func writeJUnit(to Output, cases []report.Test) error {
	var text bytes.Buffer
	if err := report.WriteJUnit(&text, cases); err != nil {
		return err
	}
	return to.Write(text.Bytes())
}
