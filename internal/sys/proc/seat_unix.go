//go:build unix

package proc

import "golang.org/x/sys/unix"

// take gives the seat its controls, until leave is called.
func (s *Seat) take(c controls) (leave func()) {
	set := func(c controls) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.controls = c
	}
	set(c)
	close(s.taken)
	return func() { set(nil) }
}

// seated is a terminal as a Seat controls it, beside the goroutine that serves its output.
type seated struct {
	*terminal
	guard *guard
}

// busy looks in the order in which a key turns into a screen, so that none slips between two looks.
func (s seated) busy() bool {
	return s.hasInput() || s.guard.busy() || poll([]unix.PollFd{readable(s.keyboard)}, 0) > 0 || s.showing.Load()
}

func (s seated) press(keys []byte) int {
	// Before the key, since the program may be dead by the time that the write returns.
	for _, key := range keys {
		if sig, ok := keySignals[key]; ok {
			s.guard.noteSent(sig)
		}
	}
	n, _ := unix.Write(s.keyboard, keys) // it is tried again
	return max(n, 0)
}
