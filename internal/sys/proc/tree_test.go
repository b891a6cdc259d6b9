//go:build linux || darwin

package proc

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func shell(script string) Spec {
	return Spec{Path: "sh", Args: []string{"-c", script}, Env: append(os.Environ(), role("").Env...)}
}

func alive(pid int) bool {
	p, ok := inspect(pid)
	return ok && !p.dead
}

// pids reads process numbers, and kills any that the test leaves running.
func pids(t *testing.T, text string) (list []int) {
	t.Helper()
	for field := range strings.FieldsSeq(text) {
		pid, err := strconv.Atoi(field)
		if err != nil {
			t.Fatalf("want process numbers, got %q", text)
		}
		list = append(list, pid)
		t.Cleanup(func() {
			if t.Failed() && alive(pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		})
	}
	if len(list) == 0 {
		t.Fatal("the program printed no process number")
	}
	return list
}

func wantGone(t *testing.T, list []int) {
	t.Helper()
	for _, pid := range list {
		if alive(pid) {
			t.Errorf("process %d lives on", pid)
		}
	}
}

func eventually(t *testing.T, what string, isTrue func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !isTrue(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// cancelAtLine runs spec until it has printed a line of process numbers.
func cancelAtLine(t *testing.T, spec Spec) []int {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var line []byte
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		if line = append(line, data...); bytes.Contains(line, []byte("\n")) {
			cancel()
		}
		return len(data), nil
	})
	if _, err := Run(ctx, spec); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want it cancelled", err)
	}
	return pids(t, string(line))
}

// outside starts spec apart from Run, and returns its output.
func outside(t *testing.T, spec Spec) (*exec.Cmd, func() (line string)) {
	t.Helper()
	cmd := command(spec)
	stdout, err := cmd.StdoutPipe()
	if err = errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewScanner(stdout)
	return cmd, func() string {
		lines.Scan()
		return lines.Text()
	}
}

func TestNothingOutlivesTheProgram(t *testing.T) {
	for name, script := range map[string]string{
		"keeps the pipe":  `sleep 200 & echo $!`,
		"drops the pipe":  `sleep 200 >/dev/null 2>&1 & echo $!`,
		"ignores signals": `trap "" TERM HUP INT; sleep 200 & echo $!`,
		"is an orphan":    `(sleep 200 & echo $!); sleep 0.15`,
		"is one of many":  `for i in 1 2 3 4 5 6 7 8; do (sleep 200 & echo $!) done`,
	} {
		t.Run(name, func(t *testing.T) {
			exit, stdout, _, err := run(t, shell(script+"; exit 4"))
			wantGone(t, pids(t, stdout))
			if exit != 4 || err != nil {
				t.Errorf("got %d, %v; want 4", exit, err)
			}
		})
	}
}

func TestCancellingEndsTheTree(t *testing.T) {
	wantGone(t, cancelAtLine(t, shell(`trap "" TERM; sleep 200 & echo $$ $!; wait`)))
}

func TestNestedTreeIsEnded(t *testing.T) {
	self := role("").Path
	wantGone(t, cancelAtLine(t, role("nest", self, "play", "nest", "/bin/sh", "-c", `/bin/sleep 200 & echo $PPID $$ $!; wait`)))
}

func TestOtherProcessesAreSpared(t *testing.T) {
	var started [2]int // by os/exec and by another Run, both while this one runs
	spec := shell(`sleep 200 & echo`)
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		_, line := outside(t, role("sleep"))
		other := shell(`sleep 200 & echo $!`)
		other.Linger = t.Cleanup
		_, stdout, _, _ := run(t, other)
		started = [2]int(pids(t, line()+" "+stdout))
		return len(data), nil
	})
	if _, _, _, err := run(t, spec); err != nil || !alive(started[0]) || !alive(started[1]) {
		t.Errorf("got %v; alive: %v, %v", err, alive(started[0]), alive(started[1]))
	}
}

func TestLinger(t *testing.T) {
	spec := shell(`(until [ -e go ]; do sleep 0.01; done; head -c 300000 /dev/zero && : >written; exec sleep 200) & echo $!`)
	spec.Dir = t.TempDir()
	var end func()
	spec.Linger = func(f func()) { end = f }
	_, stdout, _, err := run(t, spec)
	if err != nil {
		t.Fatal(err)
	}
	defer end()
	server := pids(t, stdout)
	if err := os.WriteFile(filepath.Join(spec.Dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the server has written more than fits in a pipe", func() bool {
		_, err := os.Stat(filepath.Join(spec.Dir, "written"))
		return err == nil
	})
	if !alive(server[0]) {
		t.Error("the server did not linger")
	}
	end()
	wantGone(t, server)
}

func TestLingerIsCalledEvenIfNothingIsLeft(t *testing.T) {
	spec, calls := role("exit"), 0
	spec.Linger = func(end func()) { calls++; end() }
	if _, _, _, err := run(t, spec); err != nil || calls != 1 {
		t.Errorf("got %v and %d calls, want 1", err, calls)
	}
}

func TestLingeringFloodHoldsNothingUp(t *testing.T) {
	spec := shell(`yes & sleep 0.02; echo $! >&2`)
	var stderr bytes.Buffer
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		time.Sleep(time.Millisecond) // so that the pipe is never empty
		return len(data), nil
	})
	spec.Stderr, spec.Linger = &stderr, t.Cleanup
	if _, _, _, err := run(t, spec); err != nil || !alive(pids(t, stderr.String())[0]) {
		t.Errorf("got %v, or the writer did not linger", err)
	}
}

func TestLingeringProcessKeepsItsCeiling(t *testing.T) {
	spec := shell(`(until [ -e go ]; do sleep 0.01; done; exec "$0" play grow 256) & echo $!`)
	spec.Args = append(spec.Args, role("").Path)
	spec.Dir, spec.MemoryCeiling, spec.Linger = t.TempDir(), 128<<20, t.Cleanup
	_, stdout, _, err := run(t, spec)
	if err = errors.Join(err, os.WriteFile(filepath.Join(spec.Dir, "go"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	server := pids(t, stdout)[0]
	eventually(t, "the server is ended", func() bool { return !alive(server) })
}

func TestBlockedWriterSuspendsNoBound(t *testing.T) {
	spec := shell(`echo $$; exec "$0" play grow 256`)
	spec.Args, spec.MemoryCeiling = append(spec.Args, role("").Path), 128<<20
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		program := pids(t, string(data))[0]
		eventually(t, "the program is ended", func() bool { return !alive(program) })
		return len(data), nil
	})
	var past *CeilingError
	if _, _, _, err := run(t, spec); !errors.As(err, &past) {
		t.Errorf("got %v, want a CeilingError", err)
	}
}

func TestDeathBySignal(t *testing.T) {
	exit, stdout, _, err := run(t, shell(`echo before; kill -KILL $$`))
	var death *SignalError
	if !errors.As(err, &death) || exit != -1 || stdout != "before\n" || err.Error() != "sh died by signal SIGKILL (killed)" {
		t.Errorf("got %d, %q, %v", exit, stdout, err)
	}
}

func TestFreshScriptsRun(t *testing.T) {
	var all sync.WaitGroup
	for i := range 64 {
		dir := t.TempDir()
		all.Go(func() {
			err := os.WriteFile(filepath.Join(dir, "script"), fmt.Appendf(nil, "#!/bin/sh\nexit %d\n", i), 0o700)
			exit, runErr := Run(t.Context(), Spec{Path: "./script", Dir: dir})
			if err = errors.Join(err, runErr); exit != i || err != nil {
				t.Errorf("got %d, %v; want %d", exit, err, i)
			}
		})
	}
	all.Wait()
}

func TestMissingInterpreterIsNamed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "script"), []byte("#!/bin/sh\r\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := Run(t.Context(), Spec{Path: "./script", Dir: dir}); err == nil || !strings.Contains(err.Error(), "ends in CRLF") {
		t.Errorf("got %v", err)
	}
}

// Old kernels and other systems tell of a program's end in this way.
func TestWatchExitByPipe(t *testing.T) {
	pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", "exit 5"}, nil)
	c := &child{pid: pid}
	if err != nil || c.watchExitByPipe() != nil {
		t.Fatal("cannot start and watch sh", err)
	}
	defer c.closeFds()
	if last := c.wait(nil); last.exit != 5 || last.err != nil {
		t.Errorf("got %+v, want exit 5", last)
	}
}

func TestSignalReachesTheProcessGroup(t *testing.T) {
	// The shell runs its trap only once the program that it waits for has ended.
	spec := shell(`trap "exit 7" INT; "$0" play sleep`)
	spec.Args = append(spec.Args, role("").Path)
	p, _, _ := startToFirstLine(t.Context(), t, spec)
	if err := p.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	if exit, err := p.Wait(); exit != 7 || err != nil {
		t.Errorf("got %d, %v; want 7", exit, err)
	}
}

func TestCrashAfterTheCallersSignalIsACrash(t *testing.T) {
	spec := shell(`trap 'kill -KILL $$' INT; "$0" play sleep`)
	spec.Args = append(spec.Args, role("").Path)
	p, _, _ := startToFirstLine(t.Context(), t, spec)
	if err := p.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	var death *SignalError
	if exit, err := p.Wait(); !errors.As(err, &death) || death.Signal != syscall.SIGKILL {
		t.Errorf("got %d, %v; want death by SIGKILL", exit, err)
	}
}
