package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func newPipe(t *testing.T) (r, w *os.File) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

// background starts spec, and ends it with the test.
func background(ctx context.Context, t *testing.T, spec Spec) *Process {
	t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	p, err := Start(ctx, spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		<-p.done
	})
	return p
}

// startToFirstLine starts spec with a pipe of its own for stdout, and reads a line of it.
func startToFirstLine(ctx context.Context, t *testing.T, spec Spec) (p *Process, first string, rest *bufio.Scanner) {
	t.Helper()
	r, w := newPipe(t)
	spec.Stdout, spec.Direct, spec.Pinned = w, true, true
	p = background(ctx, t, spec)
	_ = w.Close()
	rest = bufio.NewScanner(r)
	if !rest.Scan() {
		t.Fatal("the program printed no line")
	}
	return p, rest.Text(), rest
}

func TestStartAndWait(t *testing.T) {
	var stdout bytes.Buffer
	spec := role("exit", "3")
	spec.Stdout = &stdout
	p := background(t.Context(), t, spec)
	<-p.done
	for range 2 {
		if exit, err := p.Wait(); exit != 3 || err != nil || stdout.String() != "out" {
			t.Errorf("got %d, %v, %q; want 3, out", exit, err, stdout.String())
		}
	}
	if err := p.Signal(os.Kill); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("a signal after the end: got %v", err)
	}
}

func TestStartFails(t *testing.T) {
	p, err := Start(t.Context(), Spec{Path: "no-such-program", Name: "alias"})
	if p != nil || !errors.As(err, new(*StartError)) || !strings.HasPrefix(err.Error(), "cannot start alias: ") {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestDeathByTheCallersSignalIsAStatus(t *testing.T) {
	for name, want := range map[string]int{"INT": 130, "9": 137, "sigterm": 143} {
		sig, ok := ParseSignal(name)
		if !ok {
			t.Fatalf("%s is no signal", name)
		}
		p, pid, _ := startToFirstLine(t.Context(), t, role("sleep"))
		if pid != strconv.Itoa(p.Pid()) {
			t.Errorf("Pid is %d, and the program says %s", p.Pid(), pid)
		}
		if err := p.Signal(sig); err != nil {
			t.Fatal(err)
		}
		if exit, err := p.Wait(); exit != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", name, exit, err, want)
		}
	}
	for _, name := range []string{"", "0", "-2", "999", "NOPE", "SIG"} {
		if sig, ok := ParseSignal(name); ok {
			t.Errorf("%q is the signal %v", name, sig)
		}
	}
}

func TestBoundsApplyWithoutAWait(t *testing.T) {
	spec := role("grow", "1024")
	spec.MemoryCeiling = 64 << 20
	p := background(t.Context(), t, spec)
	<-p.done
	if _, err := p.Wait(); !errors.As(err, new(*CeilingError)) {
		t.Errorf("got %v, want a CeilingError", err)
	}
}

func TestWriterOfAPipelineSeesItsReaderGo(t *testing.T) {
	r, w := newPipe(t)
	var head bytes.Buffer
	writer, reader := role("flood"), role("head")
	writer.Stdout, writer.Direct = w, true
	reader.Stdin, reader.Stdout = r, &head
	first, second := background(t.Context(), t, writer), background(t.Context(), t, reader)
	_, _ = r.Close(), w.Close()
	if exit, err := second.Wait(); exit != 0 || err != nil || head.String() != "xxx" {
		t.Errorf("the reader: got %d, %v, %q", exit, err, head.String())
	}
	exit, err := first.Wait()
	var death *SignalError
	if runtime.GOOS == "windows" {
		if exit != 1 || err != nil {
			t.Errorf("the writer: got %d, %v; want its write to fail", exit, err)
		}
	} else if !errors.As(err, &death) || death.Signal != syscall.SIGPIPE || death.Status() != 141 {
		t.Errorf("the writer: got %d, %v; want SIGPIPE", exit, err)
	}
}

// The reader of a pipeline must see its end when the writer closes it, not only
// when the writer ends.
func TestDirectOutputHasNoOtherCopy(t *testing.T) {
	p, _, rest := startToFirstLine(t.Context(), t, role("hang-up"))
	if rest.Scan() {
		t.Errorf("got %q after the end", rest.Text())
	}
	if err := p.Signal(os.Kill); err != nil {
		t.Errorf("the end came only with the program's: %v", err)
	}
}

// Closing a pipe is all that a process can observe of a tree on every system.
func TestEndingTheContextEndsTheWholeTree(t *testing.T) {
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	p, _, rest := startToFirstLine(ctx, t, role("parent", "parent", "sleep"))
	cancel(cause)
	if exit, err := p.Wait(); exit != -1 || !errors.Is(err, cause) {
		t.Errorf("got %d, %v; want %v", exit, err, cause)
	}
	if rest.Scan() {
		t.Errorf("a descendant lived on, and printed %q", rest.Text())
	}
}
