package proc

import (
	"os"
	"os/signal"
	"sync/atomic"
	"time"
)

var (
	exitsByStatus atomic.Bool  // ExitOnSignal was called
	watches       atomic.Int32 // how many calls of OnInterrupt have not been stopped
)

// ExitOnSignal makes this process exit with 128 plus the signal's number where
// it would die of SIGINT, SIGTERM, SIGHUP or SIGPIPE, also in [Reraise]. That is
// for a main program: go tool exits 0 when the program that it runs dies of a
// signal. An [OnInterrupt] still gets its time to clean up. The program calls
// finish last, which exits if a signal has come.
func ExitOnSignal() (finish func()) {
	exitsByStatus.Store(true)
	signals := make(chan os.Signal, 8)
	for _, sig := range append(interrupts(), brokenPipe()...) {
		if !isIgnored(sig) {
			signal.Notify(signals, sig)
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		exitAfter(signals)
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-done
	}
}

// exitAfter exits once signals calls for it, and returns if it is closed first.
func exitAfter(signals <-chan os.Signal) {
	var (
		first os.Signal
		when  time.Time
	)
	for sig := range signals {
		isPipe, isOurs := pipeSignal(sig)
		cleaningUp := first != nil
		unwatched := !cleaningUp && watches.Load() == 0
		insisted := cleaningUp && time.Since(when) >= echoTime
		if isPipe && (!isOurs || cleaningUp) {
			continue // a child's input, or our clean-up's output
		}
		if isPipe || unwatched || insisted {
			os.Exit(signalStatus(sig))
		}
		if !cleaningUp {
			first, when = sig, time.Now()
		}
	}
	if first != nil {
		os.Exit(signalStatus(first))
	}
}
