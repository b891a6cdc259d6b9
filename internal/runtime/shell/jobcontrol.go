package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/trigate/trigate/internal/sys/proc"
)

// findJob returns the job that %N, %% or %+ names.
func (c *call) findJob(spec string) (*job, error) {
	if c.job != nil {
		return nil, c.failf("a job cannot control jobs")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, j := range slices.Backward(c.jobs) {
		if spec == "%%" || spec == "%+" || spec == "%"+strconv.Itoa(j.number) {
			return j, nil
		}
	}
	if len(c.jobs) == 0 {
		return nil, c.failf("there is no job: start one with `&`")
	}
	return nil, c.failf("found %q, want a job: the latest is %%%d", spec, c.jobs[len(c.jobs)-1].number)
}

// wait shows the output of the named jobs, or of all, once they have ended. Its
// status is that of the first one that failed.
func (c *call) wait() error {
	specs := c.args
	if len(specs) == 0 {
		c.mu.Lock()
		for _, j := range c.jobs {
			specs = append(specs, "%"+strconv.Itoa(j.number))
		}
		c.mu.Unlock()
	}
	exit := 0
	for _, spec := range specs {
		j, err := c.findJob(spec)
		if err != nil {
			return err
		}
		select {
		case <-j.done:
		case <-c.ctx.Done():
		}
		if c.ctx.Err() != nil {
			return c.interrupted(j, "it to end")
		}
		c.mu.Lock()
		c.jobs = slices.DeleteFunc(c.jobs, func(other *job) bool { return other == j })
		c.mu.Unlock()
		stdout, stderr := j.output.take()
		c.uncount(len(stdout) + len(stderr))
		// The job's status matters even if nobody reads its output.
		_, _ = io.WriteString(c.outlet(c.Stdout), stdout)
		_, _ = io.WriteString(c.outlet(c.Stderr), stderr)
		c.adoptSuspects(j)
		if exit == 0 {
			exit = j.exit
		}
	}
	return c.status(exit)
}

// uncount takes output off the case's account, because it is about to be written again.
func (s *Shell) uncount(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written -= int64(n)
}

// interrupted returns the error for a case that ended while it waited on a job.
func (c *call) interrupted(j *job, awaited string) error {
	cause := context.Cause(c.ctx)
	if !errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	return j.explain(fmt.Errorf("%w, while waiting for %s", cause, awaited))
}

// kill takes [-s NAME | -NAME] and then jobs or process numbers.
func (c *call) kill() error {
	name, targets := "TERM", c.args
	switch {
	case len(targets) > 1 && targets[0] == "-s":
		name, targets = targets[1], targets[2:]
	case len(targets) > 0 && strings.HasPrefix(targets[0], "-"):
		name, targets = targets[0][1:], targets[1:]
	}
	sig, known := proc.ParseSignal(name)
	if name == "0" {
		sig, known = syscall.Signal(0), true
	}
	if !known || len(targets) == 0 {
		return c.failf("want a signal of this system and a job, as in `kill -INT %%1`")
	}
	for _, target := range targets {
		err := c.signal(target, sig)
		if c.ctx.Err() != nil {
			return context.Cause(c.ctx)
		}
		if err != nil {
			return c.complain(1, "%s: %v", target, err)
		}
	}
	return nil
}

func (c *call) signal(target string, sig os.Signal) error {
	pid, err := strconv.Atoi(target)
	if err == nil {
		return c.signalProcess(pid, sig)
	}
	j, err := c.findJob(target)
	if err != nil {
		return err
	}
	select {
	case <-j.done:
		return errors.New("the job has ended")
	default:
	}
	if sig == syscall.Signal(0) {
		return nil
	}
	return j.signal(sig)
}

// signalProcess signals a process by its number, such as a daemon that wrote it to a file.
func (c *call) signalProcess(pid int, sig os.Signal) error {
	if pid <= 1 || pid == os.Getpid() {
		return c.failf("%d would reach processes that are not the case's", pid)
	}
	// Through its job, the death of a job's process is known to be no crash.
	if j := c.jobWithProcess(pid); j != nil && sig != syscall.Signal(0) {
		return j.signal(sig)
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	defer func() { _ = process.Release() }()
	return process.Signal(sig)
}

func (s *Shell) jobWithProcess(pid int) *job {
	s.mu.Lock()
	jobs := slices.Clone(s.jobs)
	s.mu.Unlock()
	for _, j := range jobs {
		j.mu.Lock()
		has := slices.ContainsFunc(j.members, func(m *member) bool {
			process, ok := m.signaler.(*proc.Process)
			return ok && process.Pid() == pid
		})
		j.mu.Unlock()
		if has {
			return j
		}
	}
	return nil
}

// await waits until the latest job, or the one named after the pattern, prints a
// match within a line. It prints the first group, if there is one.
func (c *call) await() error {
	if len(c.args) == 0 || len(c.args) > 2 {
		return c.failf("want a regular expression, and optionally a job, as in `await 'listening on (\\S+)' %%1`")
	}
	pattern, err := regexp.Compile(c.args[0])
	if err != nil {
		return c.failf("%w", err)
	}
	spec := "%%"
	if len(c.args) == 2 {
		spec = c.args[1]
	}
	j, err := c.findJob(spec)
	if err != nil {
		return err
	}
	if j.screen != nil {
		return c.awaitScreen(j, pattern)
	}
	for ended := false; ; {
		streams, grown := j.output.peek()
		if match := j.search(pattern, streams, ended); len(match) > 1 {
			return c.print(match[1] + "\n")
		} else if match != nil {
			return nil
		}
		if ended {
			const never = "await: the job ended with status %d, and never printed a match for `%s`"
			return c.fail(j.explain(fmt.Errorf(never, j.exit, pattern)))
		}
		select {
		case <-grown:
		case <-j.done:
			ended = true
		case <-c.ctx.Done():
		}
		if c.ctx.Err() != nil {
			return c.interrupted(j, "a match for `"+pattern.String()+"`")
		}
	}
}

// A cursor says how much of each stream a pattern has passed, so that a second await waits for a second match.
type cursor [2]int

// search returns the next match and its groups, or nil.
func (j *job) search(pattern *regexp.Regexp, streams [2]string, ended bool) []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	at := j.cursors[pattern.String()]
	if at == nil {
		at = new(cursor)
		j.cursors[pattern.String()] = at
	}
	for i, text := range streams {
		for line := range strings.Lines(text[min(at[i], len(text)):]) {
			body, whole := strings.CutSuffix(line, "\n")
			// A line that is still being written may be a prompt, but a group could be cut short in it.
			if !whole && !ended && pattern.NumSubexp() > 0 {
				break
			}
			match := pattern.FindStringSubmatch(strings.TrimSuffix(body, "\r"))
			if whole || match != nil {
				at[i] += len(line)
			}
			if match != nil {
				return match
			}
		}
	}
	return nil
}
