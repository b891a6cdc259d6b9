package mutate

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/trigate/trigate/internal/proc"
	"github.com/trigate/trigate/internal/report"
	"github.com/trigate/trigate/internal/verdict"
)

// A scratch is the folder of one trial in another process. It holds the copy, and
// the temporary files that tests leave when they are ended.
type scratch struct {
	dir  string
	copy string // has the original's name and mode
}

func newScratch(o *original, source string) (*scratch, error) {
	dir, err := os.MkdirTemp("", "tri-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &scratch{dir: dir, copy: filepath.Join(dir, "copy", filepath.Base(o.abs))}
	err = errors.Join(os.Mkdir(s.temp(), 0o700), os.Mkdir(filepath.Dir(s.copy), 0o700))
	if err == nil {
		err = os.WriteFile(s.copy, []byte(source), o.info.Mode().Perm())
	}
	if err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *scratch) temp() string { return filepath.Join(s.dir, "tmp") }

func (s *scratch) environment() []string {
	return append(proc.Environ(), "TMPDIR="+s.temp(), "TMP="+s.temp(), "TEMP="+s.temp())
}

// remove does its best: what a test has made unremovable is no reason to lose its verdict.
func (s *scratch) remove() { _ = proc.RemoveAll(s.dir) }

// runTests runs a command and reads its stdout as a report, which it also copies
// to spec.Stdout. Crossing a bound is a trial's result, and no error.
func runTests(ctx context.Context, spec proc.Spec, format report.Format) (*trial, error) {
	events, sink := io.Pipe()
	read := make(chan *report.Result)
	go func() { read <- report.Read(format, events) }()
	var stderr report.Tail
	spec.Stdout, spec.Stderr = io.MultiWriter(sink, spec.Stdout), &stderr
	status, err := proc.Run(ctx, spec)
	_ = sink.Close()
	t := newTrial(<-read, status)
	switch {
	case errors.As(err, new(timeoutError)), errors.As(err, new(*proc.CeilingError)):
		return hung(err), nil
	case errors.As(err, new(*proc.SignalError)):
		t.cause = err.Error()
	case err != nil:
		return nil, err
	}
	if t.verdict != verdict.Pass {
		t.output += stderr.String()
	}
	return t, nil
}
