package mutate

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/robustio"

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
func (s *scratch) remove() {
	_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a module cache, for one, is read-only
		}
		return nil
	})
	_ = robustio.RemoveAll(s.dir)
}

// runTests runs a command and reads its stdout as a report, which it also copies
// to spec.Stdout. Crossing a bound is a trial's result, and no error.
func runTests(ctx context.Context, spec proc.Spec, format report.Format) (*trial, error) {
	events, sink := io.Pipe()
	read := make(chan *report.Result)
	go func() { read <- report.Read(format, events) }()
	var stderr tail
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

// A tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(data []byte) (int, error) {
	const size = 4 << 10
	t.data = append(t.data, data...)
	t.data = t.data[max(0, len(t.data)-size):]
	return len(data), nil
}

func (t *tail) String() string { return strings.ToValidUTF8(string(t.data), "") }
