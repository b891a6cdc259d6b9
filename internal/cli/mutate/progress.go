package mutate

import (
	"fmt"
	"time"

	"github.com/trigate/trigate/internal/cli/terminal"
	"github.com/trigate/trigate/internal/mutate"
)

// A progress tells how far a campaign has come: on a terminal in one live
// line, and in a log once a minute.
type progress struct {
	*terminal.Progress
	live bool

	stage  string // of what comes before the mutants
	done   mutate.Counts
	total  int
	first  time.Time // when the first mutant was done, and so the baseline too
	logged time.Time
}

func (a command) startProgress(stage string) *progress {
	columns := terminal.Columns(a.Stderr)
	p := &progress{live: columns > 0, stage: stage, logged: time.Now()}
	p.Progress = terminal.StartProgress(a.Stderr, columns, p.line)
	return p
}

// note is a Campaign's Progress, which one goroutine calls at a time.
func (p *progress) note(done mutate.Counts, total int) {
	p.Update(func() {
		if p.total == 0 {
			p.stage = "running the baseline"
		}
		p.done, p.total = done, total
		if done.Total() == 1 {
			p.first = time.Now()
		}
	})
	p.log()
}

// noteStage is the options' Stage, which is never called at the same time as note.
func (p *progress) noteStage(stage string) {
	p.Update(func() { p.stage = stage })
	p.log()
}

func (p *progress) log() {
	if !p.live && time.Since(p.logged) >= time.Minute {
		p.logged = time.Now()
		p.Print(p.line() + "\n")
	}
}

func (p *progress) line() string {
	done := p.done.Total()
	switch {
	case p.total == 0:
		return p.stage
	case done == 0:
		return fmt.Sprintf("0/%d mutants, %s", p.total, p.stage)
	}
	line := fmt.Sprintf("%d/%d mutants, %d killed, %d survived, %d unreached",
		done, p.total, p.done.Killed, p.done.Survived, p.done.Unreached)
	if done > 1 && done < p.total {
		left := time.Since(p.first) / time.Duration(done-1) * time.Duration(p.total-done)
		line += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	return line
}
