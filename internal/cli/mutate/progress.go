package mutate

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/mutate"
)

// A progress tells how far a campaign has come: on a terminal in one live
// line, and in a log once a minute.
type progress struct {
	*terminal.Progress
	live bool

	mu     sync.Mutex
	done   mutate.Counts
	total  int
	first  time.Time // when the first mutant was done, and so the baseline too
	logged time.Time
}

// withProgress returns the work of a campaign on some code, which shows its progress.
func withProgress[Code any](
	a command, c mutate.Campaign, conduct func(context.Context, mutate.Campaign, Code) *mutate.Report, code Code,
) func(context.Context) *mutate.Report {
	return func(ctx context.Context) *mutate.Report {
		p := a.startProgress()
		defer p.Stop()
		c.Progress = p.note
		return conduct(ctx, c, code)
	}
}

func (a command) startProgress() *progress {
	columns := terminal.Columns(a.Stderr)
	p := &progress{live: columns > 0, logged: time.Now()}
	p.Progress = terminal.StartProgress(a.Stderr, columns, p.line)
	return p
}

func (p *progress) note(done mutate.Counts, total int) {
	p.mu.Lock()
	p.done, p.total = done, total
	if done.Total() == 1 {
		p.first = time.Now()
	}
	due := !p.live && done.Total() > 0 && time.Since(p.logged) >= time.Minute
	if due {
		p.logged = time.Now()
	}
	p.mu.Unlock()
	if due {
		p.Print(p.line() + "\n")
	}
}

func (p *progress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	done := p.done.Total()
	switch {
	case p.total == 0:
		return "making mutants"
	case done == 0:
		return fmt.Sprintf("0/%d mutants, running the baseline", p.total)
	}
	line := fmt.Sprintf("%d/%d mutants, %d killed, %d survived, %d unreached",
		done, p.total, p.done.Killed, p.done.Survived, p.done.Unreached)
	if done > 1 && done < p.total {
		left := time.Since(p.first) / time.Duration(done-1) * time.Duration(p.total-done)
		line += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	return line
}
