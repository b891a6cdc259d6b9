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

// A Scratch is the folder of one trial in another process. It holds the copy, and
// the temporary files that tests leave when they are ended.
type Scratch struct {
	Dir  string
	Copy string // has the original's name and mode
}

func NewScratch(o *Source, source string) (*Scratch, error) {
	dir, err := os.MkdirTemp("", "tri-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, err
	}
	s := &Scratch{Dir: dir, Copy: filepath.Join(dir, "copy", filepath.Base(o.Abs))}
	err = errors.Join(os.Mkdir(s.Temp(), 0o700), os.Mkdir(filepath.Dir(s.Copy), 0o700))
	if err == nil {
		err = os.WriteFile(s.Copy, []byte(source), o.Info.Mode().Perm())
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

func (s *Scratch) Temp() string { return filepath.Join(s.Dir, "tmp") }

func (s *Scratch) Environment() []string {
	return append(proc.Environ(), "TMPDIR="+s.Temp(), "TMP="+s.Temp(), "TEMP="+s.Temp())
}

// Remove does its best: what a test has made unremovable is no reason to lose its verdict.
func (s *Scratch) Remove() { _ = proc.RemoveAll(s.Dir) }

// RunTests runs a command and reads its stdout as a report, which it also copies
// to spec.Stdout. Crossing a bound is a trial's result, and no error.
func RunTests(ctx context.Context, spec proc.Spec, format report.Format) (*Trial, error) {
	events, sink := io.Pipe()
	read := make(chan *report.Result)
	go func() { read <- report.Read(format, events) }()
	var stderr report.Tail
	spec.Stdout, spec.Stderr = io.MultiWriter(sink, spec.Stdout), &stderr
	status, err := proc.Run(ctx, spec)
	_ = sink.Close()
	t := newTrial(<-read, status)
	switch {
	case errors.As(err, new(TimeoutError)), errors.As(err, new(*proc.CeilingError)):
		return HungTrial(err), nil
	case errors.As(err, new(*proc.SignalError)):
		t.Cause = err.Error()
	case err != nil:
		return nil, err
	}
	if t.Verdict != verdict.Pass {
		t.Output += stderr.String()
	}
	return t, nil
}
