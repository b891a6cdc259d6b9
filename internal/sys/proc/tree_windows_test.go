package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/windows"
)

// watch returns a function that reports whether a process ends within a time. The
// handle that it opens keeps the number from going to another process.
func watch(t *testing.T, number string) (ends func(milliseconds uint32) bool) {
	t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil {
		t.Fatal(err)
	}
	handle, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = windows.TerminateProcess(handle, 1), windows.CloseHandle(handle) })
	return func(milliseconds uint32) bool {
		event, _ := windows.WaitForSingleObject(handle, milliseconds)
		return event == windows.WAIT_OBJECT_0
	}
}

var patienceMillis = uint32(patience.Milliseconds())

func TestJobEndsAGrandchild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p, pid, _ := startToFirstLine(ctx, t, role("parent", "parent", "sleep"))
	ends := watch(t, pid)
	if ends(0) {
		t.Fatal("the grandchild ended by itself")
	}
	cancel()
	if _, err := p.Wait(); !errors.Is(err, context.Canceled) || !ends(patienceMillis) {
		t.Errorf("got %v, or the grandchild lives on", err)
	}
}

func TestJobEndsAnOrphan(t *testing.T) {
	for _, linger := range []bool{false, true} {
		// The parent ends with its input.
		input, endOfInput := newPipe(t)
		spec := role("abandon", "sleep")
		spec.Stdin = input
		end := func() {}
		if linger {
			spec.Linger = func(f func()) { end = f }
		}
		p, pid, _ := startToFirstLine(t.Context(), t, spec)
		ends := watch(t, pid)
		_ = endOfInput.Close()
		if exit, err := p.Wait(); exit != 0 || err != nil || linger && ends(0) {
			t.Errorf("linger %v: got %d, %v, or the orphan did not linger", linger, exit, err)
		}
		end()
		if !ends(patienceMillis) {
			t.Errorf("linger %v: the orphan lives on", linger)
		}
	}
}

func TestJobEndsWithItsRunner(t *testing.T) {
	runner := command(role("nest", role("").Path, "play", "parent", "sleep"))
	stdout, err := runner.StdoutPipe()
	if err := errors.Join(err, runner.Start()); err != nil {
		t.Fatal(err)
	}
	var pid string
	_, _ = fmt.Fscan(stdout, &pid)
	ends := watch(t, pid)
	_ = runner.Process.Kill()
	_ = runner.Wait()
	if !ends(patienceMillis) {
		t.Error("the tree outlived its runner")
	}
}

func TestNoTerminal(t *testing.T) {
	spec := role("exit")
	spec.Terminal = &Terminal{}
	if _, err := Run(t.Context(), spec); !errors.Is(err, ErrNoTerminal) || !errors.Is(CheckTerminal(), ErrNoTerminal) {
		t.Errorf("got %v, want ErrNoTerminal", err)
	}
}

// batch returns a Spec for a batch file that hands its arguments on, as npm's do.
func batch(t *testing.T, path string, args ...string) Spec {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a & b")
	script := fmt.Sprintf("@\"%s\" play describe %%*\r\n@exit /b 3\r\n", role("").Path)
	if err := errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(filepath.Join(dir, "tool.CMD"), []byte(script), 0o666)); err != nil {
		t.Fatal(err)
	}
	return Spec{Path: path, Args: args, Dir: dir, Env: append(os.Environ(), role("").Env...)}
}

func TestArgumentsOfABatchFileStayText(t *testing.T) {
	args := []string{"a&echo", "a|b", "<in>out", "^", "", "two words", "(x)", "!PATH!", `dir\`, `a dir\`, "-k=v", "é"}
	for _, path := range []string{`.\tool.cmd`, `./tool`, `.\tool.cmd. `} {
		exit, stdout, stderr, err := run(t, batch(t, path, args...))
		if got, _, _ := strings.Cut(stdout, "\n"); got != fmt.Sprintf("%q", args) || exit != 3 || err != nil {
			t.Errorf("%q: got %d, %v, %s%s\nwant 3, %q", path, exit, err, got, stderr, args)
		}
	}
}

func TestArgumentsThatABatchFileCannotTake(t *testing.T) {
	for want, args := range map[string][]string{`contains '\n'`: {"a\necho"}, `contains '%'`: {"%PATH%"}, `contains '"'`: {`"&echo`}} {
		if _, stdout, _, err := run(t, batch(t, `.\tool.cmd`, args...)); !strings.Contains(fmt.Sprint(err), want) || stdout != "" {
			t.Errorf("%q: got %q, %v", args, stdout, err)
		}
	}
}
