package proc

import (
	"context"
	"os"
	"sync"
	"time"
)

// typingInterval is the time between two looks at whether a program is ready for input.
const typingInterval = 2 * time.Millisecond

// A Seat lets the caller sit at a program's terminal, to type on it and to resize it.
// It serves one run. Its methods return [os.ErrProcessDone] unless the program is running.
type Seat struct {
	columns, rows int
	show          func(output []byte) (replies []byte, err error)
	taken         chan struct{}

	mu       sync.Mutex
	controls controls // nil unless the program is running
}

// controls are those of a terminal whose program is running.
type controls interface {
	busy() bool
	press(keys []byte) (n int)
	resize(columns, rows int) error
}

// NewSeat returns a seat at a terminal of that size. The function show gets the program's
// output as it is, and returns the replies to its queries. The rules for [Spec.Stdout] apply.
func NewSeat(columns, rows int, show func(output []byte) (replies []byte, err error)) *Seat {
	return &Seat{columns: columns, rows: rows, show: show, taken: make(chan struct{})}
}

// Taken is closed once the program has started.
func (s *Seat) Taken() <-chan struct{} { return s.taken }

func (s *Seat) use(f func(controls) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.controls == nil {
		return os.ErrProcessDone
	}
	return f(s.controls)
}

// Busy reports whether the screen may be about to change: the program is known to be
// at work or has input to read, or it has ended, or some output has not been shown.
func (s *Seat) Busy() bool {
	busy := true
	_ = s.use(func(c controls) error {
		busy = c.busy()
		return nil
	})
	return busy
}

// Left reports whether the program, once it has started, has ended.
func (s *Seat) Left() bool { return s.use(func(controls) error { return nil }) != nil }

// Resize gives the terminal another size, which signals the program.
func (s *Seat) Resize(columns, rows int) error {
	return s.use(func(c controls) error { return c.resize(columns, rows) })
}

// Type types keys at once, as far as the program reads them.
func (s *Seat) Type(ctx context.Context, keys []byte) error {
	for {
		err := s.use(func(c controls) error {
			keys = keys[c.press(keys):]
			return nil
		})
		if err != nil || len(keys) == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(typingInterval):
		}
	}
}
