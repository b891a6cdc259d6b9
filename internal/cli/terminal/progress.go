package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	eraseLine = "\r\x1b[K"
	// refresh is fast enough to look live, and too slow to cost anything.
	refresh = 200 * time.Millisecond
)

// A Progress keeps a last line on a terminal up to date, under whatever is printed
// through it. Elsewhere it only prints. It may be used from many goroutines.
type Progress struct {
	w       io.Writer
	columns int
	line    func() string
	stop    chan struct{}

	mu      sync.Mutex
	stopped bool
}

// StartProgress shows what line returns, on a terminal of that width; 0 stands for
// none. The line function is called from another goroutine, and by Print, so the
// caller of Print must not have a lock that line takes. The caller must call Stop.
func StartProgress(w io.Writer, columns int, line func() string) *Progress {
	p := &Progress{w: w, columns: columns, line: line, stop: make(chan struct{})}
	if columns > 0 {
		go p.keepFresh()
	}
	return p
}

func (p *Progress) keepFresh() {
	ticker := time.NewTicker(refresh)
	defer ticker.Stop()
	for {
		select {
		case <-p.stop:
			return
		case <-ticker.C:
			p.Print("")
		}
	}
}

// Print writes whole lines above the live one.
func (p *Progress) Print(lines string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.columns > 0 && !p.stopped {
		// A line that wrapped could not be erased.
		lines = eraseLine + lines + Truncate(p.line(), p.columns-1, "")
	}
	if lines != "" {
		fmt.Fprint(p.w, lines)
	}
}

// Stop erases the live line.
func (p *Progress) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return
	}
	p.stopped = true
	close(p.stop)
	if p.columns > 0 {
		fmt.Fprint(p.w, eraseLine)
	}
}
