// Package cli is the tri command: flags in, words and an exit status out.
package cli

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/gate"
	"github.com/trigate/trigate/internal/cli/mutate"
	"github.com/trigate/trigate/internal/cli/program"
	"github.com/trigate/trigate/internal/cli/review"
	"github.com/trigate/trigate/internal/cli/test"
	"github.com/trigate/trigate/internal/cli/unused"
	"github.com/trigate/trigate/internal/cli/verdict"
	"github.com/trigate/trigate/internal/sys/proc"
)

// Statuses of tri's own, which must not read as a verdict or as a program's fault.
const (
	exitUsage    = 64
	exitInternal = 71
)

// The help lists the commands in the order of Main, which starts with the most used.
func init() { cobra.EnableCommandSorting = false }

// Main runs tri with the arguments that follow the program's name, and returns
// its exit status. After a signal it does not return, but exits 128 plus its number.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) (exit int) {
	finish := proc.ExitOnSignal()
	defer finish()
	defer func() {
		// Left to the runtime, a panic would exit 2 and read as a hold.
		if p := recover(); p != nil {
			fmt.Fprintf(stderr, "tri: internal error: %v\n%s", p, debug.Stack())
			exit = exitInternal
		}
	}()
	a := &app.App{Stdin: stdin, Stdout: stdout, Stderr: stderr}
	root := program.Command(a)
	root.AddCommand(test.Command(a), review.Command(a), unused.Command(a))
	root.AddCommand(gate.Command(a), gate.LeafCommand(a), verdict.Command(a), mutate.Command(a))
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(expandTestFlag(args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if cmd, err := root.ExecuteContextC(context.Background()); err != nil {
		fmt.Fprintf(stderr, "tri: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	return a.Exit
}

// expandTestFlag spells tri --test as tri test. Only the first word is looked at: later, --test may be the
// value of another flag.
func expandTestFlag(args []string) []string {
	if len(args) > 0 && args[0] == "--test" {
		return append([]string{"test"}, args[1:]...)
	}
	return append([]string{}, args...) // given nil, cobra would read os.Args
}
