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
	w    io.Writer
	line func() string

	mu      sync.Mutex // also guards what line reads
	columns int        // 0 while no live line is shown
}

// StartProgress shows what line returns, on a terminal of that width; 0 stands for
// none. The caller must change what line reads only within Update, and must call Stop.
func StartProgress(w io.Writer, columns int, line func() string) *Progress {
	p := &Progress{w: w, columns: columns, line: line}
	go func() {
		for live := columns > 0; live; {
			time.Sleep(refresh)
			p.Print("")
			p.Update(func() { live = p.columns > 0 })
		}
	}()
	return p
}

// Update calls change while no line is made, and no other change.
func (p *Progress) Update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// Print writes whole lines above the live one.
func (p *Progress) Print(lines string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.columns > 0 {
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
	if p.columns > 0 {
		fmt.Fprint(p.w, eraseLine)
	}
	p.columns = 0
}
