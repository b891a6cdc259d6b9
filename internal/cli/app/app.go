// Package app has what tri's commands share: the streams and the exit status of one run, wrong usage,
// common flags, and the forms in which results leave.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/sys/proc"
)

// An App is one run of tri.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Exit           int // the status of the command that ran
}

// A UsageError is a wrong use of the command line.
type UsageError struct{ error }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// A Run does a command's work, and returns tri's exit status.
type Run func(cmd *cobra.Command, args []string) (int, error)

// Action makes a cobra RunE of run. A UsageError is left to the caller of cobra; any other error is
// printed, and exits 1.
func (a *App) Action(run Run) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		a.Exit, err = run(cmd, args)
		if err == nil || errors.As(err, new(UsageError)) {
			return err
		}
		fmt.Fprintf(a.Stderr, "tri: %v\n", err)
		a.Exit = 1
		return nil
	}
}

// Interruptible returns a context that a signal cancels, so that a command can clean up and report. The
// caller must defer done, which then ends tri with the signal's status.
func Interruptible(parent context.Context) (ctx context.Context, done func()) {
	ctx, stop := proc.OnInterrupt(parent)
	return ctx, func() {
		proc.Reraise(ctx)
		stop()
	}
}
