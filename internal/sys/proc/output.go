package proc

import (
	"io"
	"sync"
)

// A buffer is as large as a pipe usually is.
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
	// What still fits is passed on, so that a report can show how the flood began.
	if room := o.limit - o.written; o.limit > 0 && int64(len(data)) > room {
		data, err = data[:room], &OutputError{Limit: o.limit}
	}
	o.written += int64(len(data))
	if w != nil && len(data) > 0 {
		n, writeErr := w.Write(data)
		if writeErr != nil {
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
