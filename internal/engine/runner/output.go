package runner

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
)

// MaxOutput bounds a case's streams and output files together, over all its steps.
const MaxOutput = 64 << 20

var errOutputLimit = fmt.Errorf("the case's output is larger than the limit of %d MiB", MaxOutput>>20)

// An output gathers what a case writes, up to the limit.
type output struct {
	cancel context.CancelFunc // ends the case

	mu             sync.Mutex
	size           int64
	stdout, stderr stream
}

type stream struct {
	of   *output
	text strings.Builder
}

func (o *output) streams() (stdout, stderr io.Writer) {
	o.stdout.of, o.stderr.of = o, o
	return &o.stdout, &o.stderr
}

func (s *stream) Write(p []byte) (int, error) {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	if err := s.of.count(int64(len(p))); err != nil {
		return 0, err
	}
	if s.text.Cap()-s.text.Len() < len(p) {
		s.text.Grow(len(p)) // doubles, where append would copy large output many times over
	}
	return s.text.Write(p)
}

// count enters n more bytes. The caller has locked mu.
func (o *output) count(n int64) error {
	o.size += n
	if o.size > MaxOutput {
		o.cancel()
		return errOutputLimit
	}
	return nil
}

// reserve counts an output file of that size.
func (o *output) reserve(size int64) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.count(size)
}

func (o *output) overflowed() bool { return o.reserve(0) != nil }

// take returns what was written since the last take.
func (o *output) take() (stdout, stderr string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	stdout, stderr = o.stdout.text.String(), o.stderr.text.String()
	o.stdout.text.Reset()
	o.stderr.text.Reset()
	return stdout, stderr
}
