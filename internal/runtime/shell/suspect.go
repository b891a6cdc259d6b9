package shell

import (
	"fmt"
	"io"

	"github.com/trigate/trigate/internal/engine/ending"
)

// A suspect is a program that did not simply exit. Whether a result shows that is known
// only when its command ends, or for a job the command that waits for it.
type suspect struct {
	name   string
	end    ending.Ending
	stderr io.Writer                               // where that has gone; only a *stream is part of a result
	judge  func(ending.Ending, ending.Check) error // of the block that started it
}

// submit returns an error if a program's ending fails the case whatever its command goes on to do.
func (c *call) submit(end ending.Ending) error {
	s := suspect{name: c.name, end: end, stderr: c.Stderr, judge: c.mode.Judge}
	if c.job != nil && c.job.screen != nil { // a screen need not show what it is given
		s.stderr = nil
	}
	err := s.judge(end, s.check(end.Status, ""))
	if err == nil && end.Class != ending.Exited {
		c.scope.output.addSuspect(s)
	}
	return err
}

func (s suspect) check(status int, loose string) ending.Check {
	_, isCaptured := s.stderr.(*stream)
	return s.end.CheckIn(status, isCaptured, loose)
}

// adoptSuspects makes those of a job the command's own, as wait passes on the job's output.
func (c *call) adoptSuspects(j *job) {
	passedTo := map[io.Writer]io.Writer{&j.output.stdout: c.Stdout, &j.output.stderr: c.Stderr}
	for _, s := range j.output.takeSuspects() {
		s.name, s.stderr = fmt.Sprintf("%v: %s", j, s.name), passedTo[s.stderr]
		c.scope.output.addSuspect(s)
	}
}

func (c *capture) addSuspect(s suspect) {
	c.shell.mu.Lock()
	defer c.shell.mu.Unlock()
	c.suspects = append(c.suspects, s)
}

func (c *capture) takeSuspects() (all []suspect) {
	c.shell.mu.Lock()
	defer c.shell.mu.Unlock()
	all, c.suspects = c.suspects, nil
	return all
}

// judgeSuspects returns an error for the first that fails the case, given what is checked of each.
func (c *capture) judgeSuspects(check func(suspect) ending.Check) error {
	for _, s := range c.takeSuspects() {
		if err := s.judge(s.end, check(s)); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
