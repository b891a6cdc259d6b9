package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
)

// gateProgress prints a line when a leaf starts and when it ends. On a terminal
// it also keeps a last line up to date with what is running.
type gateProgress struct {
	mu           sync.Mutex
	w            io.Writer
	width        int // of the terminal; 0 if w is none
	total, ended int
	running      []runningLeaf
}

type runningLeaf struct {
	leaf  *plan.Leaf
	since time.Time
}

const eraseLine = "\r\x1b[K"

func newGateProgress(w io.Writer, total, width int) *gateProgress {
	return &gateProgress{w: w, total: total, width: width}
}

func (p *gateProgress) Waiting(leaf *plan.Leaf, what string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print(fmt.Sprintf("wait  %s: %s\n", leaf.Name, what))
}

func (p *gateProgress) Started(leaf *plan.Leaf, reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = append(p.running, runningLeaf{leaf, time.Now()})
	p.print(fmt.Sprintf("run   %s: %s\n", leaf.Name, plainLine(reason)))
}

func (p *gateProgress) Ended(o gate.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended++
	p.running = slices.DeleteFunc(p.running, func(r runningLeaf) bool { return r.leaf == o.Leaf })
	if o.Stands {
		p.print("") // there may be thousands, and the table has them
	} else {
		p.print(outcomeLine(p.w, o))
	}
}

// print writes whole lines above the live one.
func (p *gateProgress) print(lines string) {
	if p.width > 0 {
		lines = eraseLine + lines + p.liveLine()
	}
	if lines != "" {
		fmt.Fprint(p.w, lines)
	}
}

func (p *gateProgress) liveLine() string {
	if p.ended == p.total {
		return ""
	}
	names := make([]string, len(p.running))
	for i, r := range p.running {
		names[i] = fmt.Sprint(r.leaf.Name, " ", time.Since(r.since).Truncate(time.Second))
	}
	line := fmt.Sprintf("[%d/%d] %s", p.ended, p.total, strings.Join(names, ", "))
	// A line that wrapped could not be erased. No character is wider than its bytes.
	return strings.ToValidUTF8(line[:min(len(line), p.width-1)], "")
}

// tick keeps the times on the live line moving, until stop is called.
func (p *gateProgress) tick() (stop func()) {
	ticker, done := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				p.mu.Lock()
				p.print("")
				p.mu.Unlock()
			}
		}
	}()
	return func() { done <- struct{}{} }
}
