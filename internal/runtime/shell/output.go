package shell

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/trigate/trigate/internal/engine/ending"
)

// A capture gathers what a command or a job prints. The shell's mutex guards it.
type capture struct {
	shell          *Shell
	stdout, stderr stream
	grown          chan struct{} // if not nil, the next write closes it
	suspects       []suspect
}

type stream struct {
	of   *capture
	text strings.Builder
}

func newCapture(s *Shell) *capture {
	c := &capture{shell: s}
	c.stdout.of, c.stderr.of = c, c
	return c
}

func (c *capture) streams(mode Mode) (stdout, stderr *stream) {
	if mode.Merge || mode.Terminal != nil {
		return &c.stdout, &c.stdout
	}
	return &c.stdout, &c.stderr
}

// take returns what was written since the last take.
func (c *capture) take() (stdout, stderr string) {
	c.shell.mu.Lock()
	defer c.shell.mu.Unlock()
	stdout, stderr = c.stdout.text.String(), c.stderr.text.String()
	c.stdout.text.Reset()
	c.stderr.text.Reset()
	return stdout, stderr
}

// peek returns all that was written, and a channel that is closed when there is more.
func (c *capture) peek() (streams [2]string, grown <-chan struct{}) {
	c.shell.mu.Lock()
	defer c.shell.mu.Unlock()
	if c.grown == nil {
		c.grown = make(chan struct{})
	}
	return [2]string{c.stdout.text.String(), c.stderr.text.String()}, c.grown
}

func (s *stream) Write(p []byte) (int, error) {
	shell := s.of.shell
	shell.mu.Lock()
	defer shell.mu.Unlock()
	shell.written += int64(len(p))
	if shell.written > shell.cfg.OutputLimit {
		return 0, shell.overflow()
	}
	if s.of.grown != nil {
		close(s.of.grown)
		s.of.grown = nil
	}
	if s.text.Cap()-s.text.Len() < len(p) {
		s.text.Grow(len(p)) // doubles, where append would copy large output many times over
	}
	return s.text.Write(p)
}

func (s *Shell) overflow() error {
	return s.fail(fmt.Errorf("the case's output is larger than the limit of %d MiB", s.cfg.OutputLimit>>20))
}

// An outlet takes what one program or builtin writes to where the command sends it.
type outlet struct {
	shell  *Shell
	to     io.Writer
	tail   *tail       // if set, it gets a copy
	broken atomic.Bool // a write failed because the reader of the pipe was gone
}

func (s *Shell) outlet(w io.Writer) *outlet { return &outlet{shell: s, to: w} }

func (o *outlet) Write(p []byte) (int, error) {
	if o.tail != nil {
		o.tail.add(p)
	}
	switch to := o.to.(type) {
	case *stream:
		return to.Write(p)
	case *os.File:
		n, err := to.Write(p)
		if err == nil || modeOf(to)&fs.ModeNamedPipe == 0 {
			return n, err
		}
		if o.shell.absorb(to, len(p)) {
			return len(p), nil
		}
		o.broken.Store(true)
		return n, syscall.EPIPE
	}
	// It is the buffer of a $(...), which several stages may share.
	o.shell.mu.Lock()
	defer o.shell.mu.Unlock()
	if buffer, ok := o.to.(interface{ Len() int }); ok && int64(buffer.Len()+len(p)) > o.shell.cfg.OutputLimit {
		return 0, o.shell.overflow()
	}
	return o.to.Write(p)
}

// modeOf returns the mode of the file behind w, or fs.ModeIrregular if there is none.
func modeOf(w io.Writer) fs.FileMode {
	if file, ok := w.(*os.File); ok {
		if info, err := file.Stat(); err == nil {
			return info.Mode()
		}
	}
	return fs.ModeIrregular
}

// A deadPipe is one whose reader has gone, as head does. It still takes a little,
// for a short while. Otherwise a race would decide whether a writer that prints
// three lines and fails is ended by SIGPIPE first, which would hide its failure.
type deadPipe struct {
	since time.Time
	taken int
}

const (
	deadPipeRoom = 64 << 10
	deadPipeTime = 2 * time.Second
)

// absorb reports whether a pipe without a reader takes n more bytes.
func (s *Shell) absorb(pipe *os.File, n int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	dead := s.deadPipes[pipe]
	if dead == nil {
		if s.deadPipes == nil {
			s.deadPipes = map[*os.File]*deadPipe{}
		}
		dead = &deadPipe{since: time.Now()}
		s.deadPipes[pipe] = dead
	}
	dead.taken += max(n, 16) // so that a loop of tiny writes ends soon
	return dead.taken <= deadPipeRoom && time.Since(dead.since) < deadPipeTime
}

// A tail watches a program's stderr for a crash, and keeps its end to show in a report.
type tail struct {
	mu      sync.Mutex
	text    []byte
	watcher ending.Watcher
}

const tailSize = 1 << 20

func (t *tail) add(p []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.text) > 2*tailSize {
		t.text = append(t.text[:0], t.text[len(t.text)-tailSize:]...)
	}
	t.text = append(t.text, p...)
	_, _ = t.watcher.Write(p) // it never fails
}

func (t *tail) ending(exit int) ending.Ending {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.watcher.Ending(exit)
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.text)
}
