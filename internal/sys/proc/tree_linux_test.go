package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// daemon returns a command that becomes a sleep after the commands of prefix, each
// of which runs the next, and says so through the FIFO ready.
func daemon(prefix string) string {
	return prefix + ` sh -c 'echo $$ >ready; exec sleep 200'`
}

// Each of these cuts one tie between a process and its tree.
const (
	noSession = " setsid "
	noMark    = " prlimit --locks=100: "
	noOutput  = ` bash -c 'exec "$@" >/dev/null 2>&1 19>&-' - `
)

func daemonStarter(t *testing.T, script string) Spec {
	t.Helper()
	for _, program := range []string{"setsid", "prlimit", "mkfifo", "bash"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	// The program waits for its input, which comes only once it is marked.
	spec := shell("read x; mkfifo ready; " + script)
	spec.Dir, spec.Stdin = t.TempDir(), io.MultiReader()
	return spec
}

func TestOneTieFindsAnOrphan(t *testing.T) {
	for name, command := range map[string]string{
		"mark":    daemon(noSession + noOutput),
		"session": daemon(noMark + noOutput + `bash -c 'set -m; "$@" &' - `), // in a group of its own
		"stdout":  daemon(noSession + noMark + `bash -c 'exec "$@" 19>&-' - `),
		"witness": daemon(noSession+noMark) + " >/dev/null 2>&1",
	} {
		for age, wait := range map[string]string{"young": "", "old": "sleep 0.12"} {
			t.Run(name+"/"+age, func(t *testing.T) {
				_, stdout, _, _ := run(t, daemonStarter(t, "("+command+" &); cat ready; "+wait))
				wantGone(t, pids(t, stdout))
			})
		}
	}
}

func TestParentFindsItsChild(t *testing.T) {
	wantGone(t, cancelAtLine(t, daemonStarter(t, daemon(noSession+noMark+noOutput)+" & cat ready; wait")))
}

// unmark makes this process the outermost runner, also when a gate has started it.
func unmark(t *testing.T) {
	t.Helper()
	var marked unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_LOCKS, &marked); err != nil {
		t.Fatal(err)
	}
	if err := unix.Setrlimit(unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: marked.Max, Max: marked.Max}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Setrlimit(unix.RLIMIT_LOCKS, &marked) })
}

func TestOutermostMarkFindsANestedOrphan(t *testing.T) {
	unmark(t)
	spec := daemonStarter(t, `"$0" play nest sh -c "$1" & cat ready; wait`)
	spec.Args = append(spec.Args, role("").Path, "read x; ("+daemon(noSession+noOutput)+" &); sleep 200")
	wantGone(t, cancelAtLine(t, spec))
}

func TestDaemonForkedAtOnceIsFound(t *testing.T) {
	if _, err := exec.LookPath("setsid"); err != nil {
		t.Skip("needs setsid")
	}
	spec := shell("setsid sleep 200 >/dev/null 2>&1 & echo $!; sleep 0.002")
	for i := range 32 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			_, stdout, _, _ := run(t, spec)
			wantGone(t, pids(t, stdout))
		})
	}
}

func TestGroupDiesWithItsRunner(t *testing.T) {
	runner, line := outside(t, role("nest", "/bin/sh", "-c", `/bin/sleep 200 & echo $$ $!; wait`))
	tree := pids(t, line()) // Run passes output on only once the tripwire is set
	_ = runner.Process.Kill()
	eventually(t, "the tree is gone", func() bool { return !slices.ContainsFunc(tree, alive) })
}

func TestDaemonDiesWithItsRunner(t *testing.T) {
	spec := daemonStarter(t, "")
	// Only the mark leads to this daemon, so the program waits for its input, which comes once it is marked.
	script := "read x; cd " + spec.Dir + "; mkfifo ready; (" + daemon(noSession+noOutput) + " &); " +
		"read pid <ready; sleep 0.5; echo $pid; sleep 200"
	runner, line := outside(t, role("nest", "/bin/sh", "-c", script))
	tree := pids(t, line())
	_ = runner.Process.Kill()
	eventually(t, "the daemon is gone", func() bool { return !slices.ContainsFunc(tree, alive) })
}

func TestTiedProcessDiesWhenItsTripwireCloses(t *testing.T) {
	value, found := t.TempDir(), make(chan struct{}, 1)
	end := TieByVariable("TIED", func(got string) bool {
		if got == value && len(found) == 0 {
			found <- struct{}{}
		}
		return got == value
	})
	child := exec.Command("sleep", "200")
	child.Env = []string{"TIED=" + value}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "it is found", func() bool { return len(found) > 0 })
	end()
	if err := child.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v, want it killed", err)
	}
}

// The program ends with more in its pipe than one read takes, and a grandchild
// keeps the pipe open.
func TestOutputLeftInThePipeIsKept(t *testing.T) {
	const size = 200_000
	spec := shell(`sleep 200 & echo $$; until [ -e go ]; do sleep 0.005; done; head -c 200000 /dev/zero`)
	spec.Dir = t.TempDir()
	got := -1
	spec.Stdout = writerFunc(func(data []byte) (int, error) {
		if got >= 0 {
			got += len(data)
			return len(data), nil
		}
		got = 0
		program := pids(t, string(data))[0]
		fd, _ := unix.Open("/proc/"+strconv.Itoa(program)+"/fd/1", unix.O_WRONLY|unix.O_CLOEXEC, 0)
		defer closeFd(fd)
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, 2*size); err != nil {
			return 0, err
		}
		err := os.WriteFile(filepath.Join(spec.Dir, "go"), nil, 0o600)
		eventually(t, "the program has ended", func() bool { return !alive(program) })
		return len(data), err
	})
	if _, _, _, err := run(t, spec); err != nil || got != size {
		t.Errorf("got %d bytes, %v; want %d", got, err, size)
	}
}

func TestSessionStaysNice(t *testing.T) {
	_, noGroups := os.Stat("/proc/self/autogroup")
	if _, err := exec.LookPath("nice"); err != nil || noGroups != nil || os.Getuid() != 0 {
		t.Skip("needs nice, a kernel that schedules by session, and root, whom it never refuses")
	}
	spec := shell(`exec nice -n 40 "$0" play nest sh -c 'read x; cat /proc/self/autogroup'`)
	spec.Args = append(spec.Args, role("").Path)
	if _, stdout, _, err := run(t, spec); err != nil || !strings.HasSuffix(stdout, " nice 19\n") {
		t.Errorf("got %q, %v; want nice 19", stdout, err)
	}
}

func TestPeakIsTrustedOnlyAboveOurOwn(t *testing.T) {
	own := inheritedPeak()
	var past *CeilingError
	if err := (ending{peak: own + 1<<30}).fault(&Spec{Path: "cc", MemoryCeiling: 1}); !errors.As(err, &past) || past.Name != "cc" {
		t.Errorf("got %v, want a CeilingError", err)
	}
	if err := (ending{peak: own + 1<<30}).fault(&Spec{MemoryCeiling: own + 1<<30}); err != nil {
		t.Errorf("at the ceiling: got %v", err)
	}
	spec := shell("exit 0")
	spec.MemoryCeiling = own - 1
	if _, _, _, err := run(t, spec); err != nil {
		t.Errorf("a child was charged with our own peak: %v", err)
	}
}

func TestSpikeBetweenPollsIsCaught(t *testing.T) {
	spec := role("spike", "128")
	spec.MemoryCeiling = 128 << 20
	c, err := start(t.Context(), &spec) // no guard, so no poll
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	var past *CeilingError
	if err := c.wait(&output{}).fault(&spec); !errors.As(err, &past) {
		t.Errorf("got %v, want a CeilingError", err)
	}
}

func TestBusyProgramIsRetried(t *testing.T) {
	path := filepath.Join(t.TempDir(), "script")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o700)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = file.WriteString("#!/bin/sh\nexit 6\n")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if exit, err := Run(ctx, Spec{Path: path}); exit == 6 {
		t.Skip("this kernel executes a file that is open for writing")
	} else if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("while it is busy: got %v", err)
	}
	time.AfterFunc(20*time.Millisecond, func() { _ = file.Close() })
	if exit, err := Run(t.Context(), Spec{Path: path}); exit != 6 || err != nil {
		t.Errorf("got %d, %v; want 6", exit, err)
	}
}

func TestNoDescriptorLeaks(t *testing.T) {
	runAll := func() int {
		lingers, fed := shell("sleep 200 &"), role("exit")
		lingers.Linger = func(end func()) { end() }
		fed.Stdin = io.MultiReader()
		typed := role("exit")
		typed.Terminal = &Terminal{}
		for _, spec := range []Spec{lingers, fed, shell("kill $$"), typed, {Path: "/no/such", Stdin: io.MultiReader(), Terminal: &Terminal{}}} {
			_, _, _, _ = run(t, spec)
		}
		fds, _ := os.ReadDir("/proc/self/fd")
		return len(fds)
	}
	if before, after := runAll(), runAll(); after > before || before == 0 {
		t.Errorf("%d descriptors became %d", before, after)
	}
}

func TestCPULimit(t *testing.T) {
	const limit = 50 * time.Millisecond
	var used time.Duration
	spec := shell(`while :; do :; done`)
	spec.CPULimit, spec.CPUTime = limit, &used
	if _, _, _, err := run(t, spec); !errors.As(err, new(*CPUError)) || used < limit {
		t.Errorf("a loop: got %v after %v", err, used)
	}
	spec.Args = []string{"-c", `sh -c 'while :; do :; done' & wait`}
	if _, _, _, err := run(t, spec); !errors.As(err, new(*CPUError)) || used < limit {
		t.Errorf("a child's loop: got %v after %v", err, used)
	}
	spec.Args = []string{"-c", `sleep 0.2`}
	if _, _, _, err := run(t, spec); err != nil {
		t.Errorf("a wait: got %v", err)
	}
}
