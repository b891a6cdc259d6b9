package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// detach starts sleep in a session of its own, and waits until it is there. $1 is
// empty, or a command that sheds the tree's mark.
const detach = `(setsid $1 sh -c 'echo $$ >ready; exec sleep 200' `

func detached(t *testing.T, script, shed string) Spec {
	t.Helper()
	for _, program := range []string{"setsid", "prlimit", "mkfifo"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	// The program waits for its input, which comes only once it is marked.
	spec := shell("read x; mkfifo ready; " + script)
	spec.Args, spec.Dir, spec.Stdin = append(spec.Args, "sh", shed), t.TempDir(), io.MultiReader()
	return spec
}

func TestEachTieFindsADaemon(t *testing.T) {
	const shed = "prlimit --locks=100:"
	for name, c := range map[string]struct{ script, shed string }{
		"mark":         {detach + `>/dev/null 2>&1 &); cat ready`, ""},
		"mark, later":  {detach + `>/dev/null 2>&1 &); cat ready; sleep 0.15`, ""},
		"pipe":         {detach + `&); cat ready`, shed},
		"only session": {`($1 sh -c 'echo $$ >ready; exec sleep 200' >/dev/null 2>&1 &); cat ready`, shed},
	} {
		t.Run(name, func(t *testing.T) {
			_, stdout, _, _ := run(t, detached(t, c.script, c.shed))
			wantGone(t, pids(t, stdout))
		})
	}
	t.Run("parent", func(t *testing.T) {
		wantGone(t, cancelAtLine(t, detached(t, detach+`>/dev/null 2>&1; :) & cat ready; wait`, shed)))
	})
	t.Run("outermost mark", func(t *testing.T) {
		spec := detached(t, `"$1" play nest sh -c "$2" & cat ready; wait`, role("").Path)
		spec.Args = append(spec.Args, `sleep 0.02; `+detach+`>/dev/null 2>&1 &); sleep 200`)
		wantGone(t, cancelAtLine(t, spec))
	})
}

func TestGroupDiesWithItsRunner(t *testing.T) {
	runner, line := outside(t, role("nest", "/bin/sh", "-c", `/bin/sleep 200 & echo $$ $!; wait`))
	tree := pids(t, line()) // Run passes output on only once the tripwire is set
	_ = runner.Process.Kill()
	eventually(t, "the tree is gone", func() bool { return !slices.ContainsFunc(tree, alive) })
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
		for _, spec := range []Spec{lingers, fed, shell("kill $$"), {Path: "/no/such", Stdin: io.MultiReader()}} {
			_, _, _, _ = run(t, spec)
		}
		fds, _ := os.ReadDir("/proc/self/fd")
		return len(fds)
	}
	if before, after := runAll(), runAll(); after > before || before == 0 {
		t.Errorf("%d descriptors became %d", before, after)
	}
}
