// Package cli is the tri command: flags in, words and an exit status out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/sys/proc"
)

// Statuses of tri's own, which must not read as a verdict or as a program's fault.
const (
	exitUsage    = 64
	exitInternal = 71
)

// The help lists the commands in the order of Main, which starts with the most used.
func init() { cobra.EnableCommandSorting = false }

// An app is one run of tri.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	exit           int
}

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
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.AddCommand(a.testCommand())
	if a.namesReviewProject(args) {
		fmt.Fprintln(stderr, reviewProjectWarning)
	} else {
		root.AddCommand(a.reviewCommand())
	}
	root.AddCommand(a.gateCommands()...)
	root.AddCommand(a.mutateCommands()...)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(append([]string{}, respell(args)...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if cmd, err := root.ExecuteContextC(context.Background()); err != nil {
		fmt.Fprintf(stderr, "tri: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	return a.exit
}

// A usageError is a wrong use of the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// action makes a cobra RunE of run, which returns tri's exit status. An error
// from usagef exits 64; any other is printed, and exits 1.
func (a *app) action(run func(cmd *cobra.Command, args []string) (int, error)) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.exit, err = run(cmd, args)
		if err == nil || errors.As(err, new(usageError)) {
			return err
		}
		fmt.Fprintf(a.stderr, "tri: %v\n", err)
		a.exit = 1
		return nil
	}
}
