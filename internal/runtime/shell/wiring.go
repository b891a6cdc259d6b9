package shell

import (
	"io"
	"io/fs"
	"os"

	"github.com/trigate/trigate/internal/sys/proc"
)

// A wiring connects a process's output to where the command sends it.
type wiring struct {
	stdout, stderr *outlet
	tail           tail
	log            *os.File // the regular file that is its stderr, if one is
	logStart       int64
	relays         []relay
}

// A relay is a pipe of the process's own, which we copy to the pipeline's.
type relay struct {
	writeEnd *os.File
	done     chan struct{}
}

func (c *call) wire(spec *proc.Spec) (w *wiring, err error) {
	w = &wiring{stdout: c.outlet(c.Stdout), stderr: c.outlet(c.Stderr)}
	if w.stdout.to == w.stderr.to {
		w.stdout = w.stderr // one pipe keeps the order
	}
	w.stderr.tail = &w.tail
	spec.Stderr, err = w.connect(w.stderr)
	if err != nil {
		return nil, err
	}
	spec.Stdout = spec.Stderr
	if w.stdout != w.stderr {
		spec.Stdout, err = w.connect(w.stdout)
		if err != nil {
			w.close()
			return nil, err
		}
	}
	if c.mode.Terminal != nil {
		c.useTerminal(spec, w)
	}
	if c.job != nil && c.job.screen != nil {
		c.useScreen(spec, w)
	}
	return w, nil
}

// useTerminal gives the terminal each stream that the command does not redirect.
func (c *call) useTerminal(spec *proc.Spec, w *wiring) {
	own := io.Writer(&c.scope.output.stdout)
	screen := c.outlet(own)
	if w.stdout.to == own {
		spec.Stdout = nil
	}
	if w.stderr.to == own {
		spec.Stderr, screen = nil, w.stderr
	}
	spec.Terminal = &proc.Terminal{Dialogue: c.mode.Terminal, Screen: screen}
}

// connect returns what the process writes to, so that its output reaches an outlet.
func (w *wiring) connect(o *outlet) (io.Writer, error) {
	file, isFile := o.to.(*os.File)
	if !isFile {
		return o, nil
	}
	switch mode := modeOf(file); {
	case mode&fs.ModeNamedPipe != 0:
		return w.relay(o)
	case o.tail == nil:
		return file, nil
	case mode.IsRegular(): // a daemon may go on writing there, so it gets the file itself
		w.log = file
		w.logStart, _ = file.Seek(0, io.SeekEnd)
		return file, nil
	}
	return o, nil // 2>/dev/null must not hide a crash
}

func (w *wiring) relay(o *outlet) (io.Writer, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	done := make(chan struct{})
	w.relays = append(w.relays, relay{writeEnd, done})
	go func() {
		defer close(done)
		// If the outlet breaks, closing this end gives the process a real SIGPIPE.
		_, _ = io.Copy(o, readEnd)
		_ = readEnd.Close()
	}()
	return writeEnd, nil
}

// close waits for the last output. It reports whether the process wrote to a pipe that had no reader.
func (w *wiring) close() (broken bool) {
	for _, r := range w.relays {
		_ = r.writeEnd.Close()
		<-r.done
	}
	if w.log != nil {
		w.readLog()
	}
	return w.stdout.broken.Load() || w.stderr.broken.Load()
}

func (w *wiring) readLog() {
	file, err := os.Open(w.log.Name())
	if err != nil {
		return // the program has removed it, and its status is all that there is
	}
	defer func() { _ = file.Close() }()
	end, _ := file.Seek(0, io.SeekEnd)
	start := max(w.logStart, end-tailSize)
	text, _ := io.ReadAll(io.NewSectionReader(file, start, max(end-start, 0)))
	w.tail.add(text)
}
