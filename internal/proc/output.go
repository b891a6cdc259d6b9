package proc

import (
	"io"
	"reflect"
	"sync"
)

// A buffer holds as much as a pipe usually does.
type buffer [64 << 10]byte

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// An output passes what a tree writes on to the caller's writers, up to a limit.
// It serves one goroutine at a time.
type output struct {
	limit   int64
	fail    func(error)
	written int64
	failed  bool
}

// write passes data to w. After a failure it discards everything.
func (o *output) write(w io.Writer, data []byte) {
	if o.failed {
		return
	}
	var err error
	if room := o.limit - o.written; o.limit > 0 && int64(len(data)) > room {
		data, err = data[:room], &OutputError{Limit: o.limit}
	}
	o.written += int64(len(data))
	if w != nil && len(data) > 0 {
		if n, writeErr := w.Write(data); writeErr != nil {
			err = writeErr
		} else if n < len(data) {
			err = io.ErrShortWrite
		}
	}
	if err != nil {
		o.failed = true
		o.fail(err)
	}
}

// writers returns a writer for each pipe that the program needs: stdout's and
// stderr's, or just one if they are the same, as one pipe keeps their order.
func (s *Spec) writers() []io.Writer {
	if (s.Stdout == nil || reflect.ValueOf(s.Stdout).Comparable()) && s.Stdout == s.Stderr {
		return []io.Writer{s.Stdout}
	}
	return []io.Writer{s.Stdout, s.Stderr}
}
