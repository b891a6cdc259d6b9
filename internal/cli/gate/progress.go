package gate

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/gate"
	"github.com/trigate/trigate/internal/gate/plan"
)

// progress prints a line when a leaf starts and when it ends. On a terminal
// it also keeps a last line up to date with what is running, until Stop is called.
type progress struct {
	*terminal.Progress
	w            io.Writer
	total, ended int
	running      []runningLeaf
}

type runningLeaf struct {
	leaf  *plan.Leaf
	since time.Time
}

func startProgress(w io.Writer, total, columns int) *progress {
	p := &progress{w: w, total: total}
	p.Progress = terminal.StartProgress(w, columns, p.liveLine)
	return p
}

func (p *progress) Waiting(leaf *plan.Leaf, what string) {
	p.Print(fmt.Sprintf("wait  %s: %s\n", leaf.Name, what))
}

func (p *progress) Started(leaf *plan.Leaf, reason string) {
	p.Update(func() { p.running = append(p.running, runningLeaf{leaf, time.Now()}) })
	p.Print(fmt.Sprintf("run   %s: %s\n", leaf.Name, app.PlainLine(reason)))
}

func (p *progress) Ended(o gate.Outcome) {
	p.Update(func() {
		p.ended++
		p.running = slices.DeleteFunc(p.running, func(r runningLeaf) bool { return r.leaf == o.Leaf })
	})
	if !o.Stands { // of those there may be thousands, and the table has them
		p.Print(outcomeLine(p.w, o))
	}
}

func (p *progress) liveLine() string {
	names := make([]string, len(p.running))
	for i, r := range p.running {
		names[i] = fmt.Sprint(r.leaf.Name, " ", time.Since(r.since).Truncate(time.Second))
	}
	return fmt.Sprintf("[%d/%d] %s", p.ended, p.total, strings.Join(names, ", "))
}
