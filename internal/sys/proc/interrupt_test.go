//go:build linux || darwin

package proc

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"
)

func wantDeath(t *testing.T, state *os.ProcessState, want syscall.Signal) {
	t.Helper()
	if status := state.Sys().(syscall.WaitStatus); !status.Signaled() || status.Signal() != want {
		t.Errorf("got %v, want death by %v", state, want)
	}
}

func TestInterruptCleansUpThenDies(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(sig.String(), func(t *testing.T) {
			if signal.Ignored(sig) {
				t.Skip("the tests were started with this signal ignored")
			}
			cmd, line := outside(t, role("interrupt"))
			program := pids(t, line())
			_ = cmd.Process.Signal(sig)
			if got := line(); got != "interrupted" {
				t.Errorf("Run returned %q", got)
			}
			wantGone(t, program)
			_ = cmd.Wait()
			wantDeath(t, cmd.ProcessState, sig)
		})
	}
}

func TestLaterInterruptIsNotCaught(t *testing.T) {
	cmd, line := outside(t, role("interrupt", "1"))
	line()
	first := time.Now()
	go func() {
		for cmd.Process.Signal(syscall.SIGTERM) == nil {
			time.Sleep(20 * time.Millisecond)
		}
	}()
	line()
	_ = cmd.Wait()
	wantDeath(t, cmd.ProcessState, syscall.SIGTERM)
	if time.Since(first) < echoTime {
		t.Error("an echo of the first signal cut the clean-up short")
	}
}

func TestIgnoredSignalStaysIgnored(t *testing.T) {
	spec := shell(`trap "" HUP; exec "$0" play interrupt`)
	spec.Args = append(spec.Args, role("").Path)
	cmd, line := outside(t, spec)
	line()
	_ = cmd.Process.Signal(syscall.SIGHUP)
	_ = cmd.Process.Signal(syscall.SIGTERM)
	line()
	_ = cmd.Wait()
	wantDeath(t, cmd.ProcessState, syscall.SIGTERM)
}

func TestInterruptIsTheCause(t *testing.T) {
	outer, stopOuter := OnInterrupt(t.Context())
	defer stopOuter()
	inner, stop := OnInterrupt(outer)
	defer stop()
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
	<-outer.Done()
	<-inner.Done()
	if cause := context.Cause(inner); !errors.Is(cause, ErrInterrupted) {
		t.Errorf("got %v", cause)
	}
}

func TestReraiseWithoutASignalReturns(t *testing.T) {
	ctx, stop := OnInterrupt(t.Context())
	stop()
	stop()
	Reraise(ctx)
	Reraise(t.Context())
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		t.Errorf("got %v", cause)
	}
}
