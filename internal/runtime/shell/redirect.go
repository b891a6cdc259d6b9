package shell

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
)

// A borrowed stream is one that a redirection names, but must not close.
type borrowed struct {
	io.Reader
	io.Writer
}

func (borrowed) Close() error { return nil }

// destination returns where a write to w ends up.
func destination(w io.Writer) io.Writer {
	for {
		b, ok := w.(borrowed)
		if !ok {
			return w
		}
		w = b.Writer
	}
}

func resolve(dir, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// open opens the file of a redirection. The shell runs in the test's process, so
// the system's names for "my own streams" would reach the test's.
func (s *Shell) open(ctx context.Context, path string, flag int, perm os.FileMode) (io.ReadWriteCloser, error) {
	hc := interp.HandlerCtx(ctx)
	if code, ok := strings.CutPrefix(path, sourceMark); ok {
		return borrowed{Reader: strings.NewReader(code)}, nil
	}
	reads := flag&os.O_WRONLY == 0
	switch name := filepath.ToSlash(filepath.Clean(path)); {
	case name == "/dev/null":
		return os.OpenFile(os.DevNull, os.O_RDWR, 0)
	case !reads && (name == "/dev/stdout" || name == "/dev/fd/1"):
		return borrowed{Writer: hc.Stdout}, nil
	case !reads && (name == "/dev/stderr" || name == "/dev/fd/2"):
		return borrowed{Writer: hc.Stderr}, nil
	case reads && (name == "/dev/stdin" || name == "/dev/fd/0"):
		return borrowed{Reader: input(hc)}, nil
	case namesOwnProcess(name):
		return nil, s.fail(errors.New(unsupported("this redirection of "+path, "")))
	}
	full := resolve(hc.Dir, path)
	if !reads {
		// A new file has the mode that a program's would, whatever the test's own umask is.
		if file, err := os.OpenFile(full, flag|os.O_EXCL, perm); err == nil {
			_ = file.Chmod(perm) // not every file system has modes
			return file, nil
		}
	}
	file, err := os.OpenFile(full, flag, perm)
	var failure *fs.PathError
	if errors.As(err, &failure) {
		failure.Path = path // as the command names it, so that the message is the same in every run
		return nil, failure
	}
	return file, err
}

func namesOwnProcess(name string) bool {
	for _, prefix := range []string{"/dev/std", "/dev/fd/", "/dev/tcp/", "/dev/udp/", "/proc/self/"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return name == "/dev/tty"
}

// input returns a command's standard input, which is empty unless it was given one.
func input(hc interp.HandlerContext) io.Reader {
	if hc.Stdin == nil {
		return strings.NewReader("")
	}
	return hc.Stdin
}

// finishSubstitutions waits for the commands inside <(...) and >(...), so that their
// output and their crashes belong to this command. The interpreter has no way to
// wait for them, but removes each one's FIFO when it has ended.
func (s *Shell) finishSubstitutions() {
	for s.releaseFIFOs() && s.ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
}

// releaseFIFOs lets go each substitution that still waits for its FIFO to be
// opened, and reports whether any FIFO is left.
func (s *Shell) releaseFIFOs() (left bool) {
	dir := s.runner.Env.Get("TMPDIR").String()
	entries, _ := os.ReadDir(dir) // if it is gone, so are they
	for _, entry := range entries {
		if entry.Type() != fs.ModeNamedPipe || !strings.HasPrefix(entry.Name(), "sh-interp-") {
			continue
		}
		left = true
		// Opening both ends at once never blocks.
		if fifo, err := os.OpenFile(filepath.Join(dir, entry.Name()), os.O_RDWR, 0); err == nil {
			_ = fifo.Close()
		}
	}
	return left
}
