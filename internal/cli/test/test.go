// Package test is tri test, which runs case files and Markdown files without a Go test.
package test

import (
	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/keys/settings"
	"github.com/trigate/trigate/internal/report"
)

// flags are those of tri test alone. The ones that go test has too are in settings.Table.
type flags struct {
	app.CIFlags
	console, strict, failFast bool
	json, verbose, cover      bool
	run, coverProfile         string
	modulePath, ignore        []string
}

// Command returns tri test.
func Command(a *app.App) *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "test [PATH...] [-- FILE [CASE]]",
		Short: "Run Markdown cases, source tests and transcript cases",
		Long: `tri test runs the .tri cases under each directory, or the cases in each .tri or
Markdown file; the default is the current directory. After --, FILE and CASE pick
one as --list prints it.

It exits 0 if a case ran and all passed, 2 if some held and none failed, else 1.`,
		Example: `  tri test shop
  tri test shop --run 'discount'
  tri test shop -- a/_test/totals.tri empty-basket
  tri test --update
  tri test README.md
  tri test --cover --coverprofile cover.lcov`,
		RunE: a.Action(func(cmd *cobra.Command, args []string) (int, error) {
			ctx, done := app.Interruptible(cmd.Context())
			defer done()
			return a.WithCI(f.CIFlags, f.json, func() (int, []report.Test, error) {
				r, err := plan(a, f, cmd, args)
				if err != nil {
					return 0, nil, err
				}
				if r.settings.List {
					return r.list(), nil, nil
				}
				return r.executeForCI(ctx)
			})
		}),
	}
	declareSettings(cmd)
	f.declare(cmd)
	for _, needsARun := range []string{"update", "record", "json", "junit", "github"} {
		cmd.MarkFlagsMutuallyExclusive("list", needsARun)
	}
	for _, forTri := range []string{"cover", "coverprofile", "module-path", "strict"} {
		cmd.MarkFlagsMutuallyExclusive("console", forTri)
	}
	return cmd
}

func (f *flags) declare(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.run, "run", "", "run the tests in whose name PATH/CASE/BLOCK this `regexp` matches")
	set.BoolVar(&f.strict, "strict", false, "fail any .tri case that runs no assertion or drops an error, whatever its header")
	set.BoolVar(&f.json, "json", false, "print the events of go test -json")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "print each test")
	set.BoolVar(&f.failFast, "fail-fast", false, "start no case after one has failed")
	set.BoolVar(&f.cover, "cover", false, "print the line coverage of the modules")
	set.StringVar(&f.coverProfile, "coverprofile", "", "write the coverage as LCOV to this `file`")
	set.BoolVar(&f.console, "console", false, "run the cases in each directory's Markdown files, and no .tri case")
	set.StringArrayVar(&f.ignore, "ignore", nil, "leave the files that match this `glob` to another suite; may be repeated")
	app.ModulePathFlag(cmd, &f.modulePath)
	f.DeclareCI(cmd)
}

func declareSettings(cmd *cobra.Command) {
	for _, s := range settings.Table {
		if s.TriFlag == "" {
			continue
		}
		help := s.Help
		if s.Harmless {
			help = s.HelpWithVariable()
		}
		if s.Switch {
			cmd.Flags().Bool(s.TriFlag, false, help)
		} else {
			cmd.Flags().String(s.TriFlag, "", help)
		}
	}
}

func readSettings(cmd *cobra.Command) (settings.Values, error) {
	return settings.ForTriTest(func(name string) (value string, given bool) {
		if !cmd.Flags().Changed(name) {
			return "", false
		}
		return cmd.Flags().Lookup(name).Value.String(), true
	})
}
