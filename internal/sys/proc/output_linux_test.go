package proc

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func bash(t *testing.T, script string) Spec {
	t.Helper()
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	spec := shell(script)
	spec.Path, spec.Dir = "bash", t.TempDir()
	return spec
}

func TestFilterFinishesTheOutput(t *testing.T) {
	for i := range 100 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			spec := bash(t, `exec > >(tee log); echo one; echo two`)
			if i%2 == 1 {
				spec.Linger = t.Cleanup
			}
			if _, stdout, _, err := run(t, spec); stdout != "one\ntwo\n" || err != nil {
				t.Errorf("got %q, %v", stdout, err)
			}
		})
	}
}

func TestFilterFinishesDirectOutput(t *testing.T) {
	r, w := newPipe(t)
	spec := bash(t, `exec > >(sort | tee log); echo two; echo one`)
	spec.Stdout, spec.Stderr, spec.Direct = w, w, true
	_, _, _, err := run(t, spec)
	_ = w.Close()
	if got, _ := io.ReadAll(r); string(got) != "one\ntwo\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestSlowOutputIsNotTakenForADaemons(t *testing.T) {
	slow := 3 * daemonIdle
	for name, script := range map[string]string{
		"a filter that waits": fmt.Sprintf(`exec > >(read line; sleep %g; echo $line); echo one`, slow.Seconds()),
		"a job that works": fmt.Sprintf(`now() { t=${EPOCHREALTIME/[.,]}; }; now; end=$((t+%d))
			(while now; ((t < end)); do :; done; echo one) &`, slow.Microseconds()),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, stdout, _, err := run(t, bash(t, script)); stdout != "one\n" || err != nil {
				t.Errorf("got %q, %v", stdout, err)
			}
		})
	}
}

func TestDaemonIsNotTakenForAFilter(t *testing.T) {
	for script, want := range map[string]bool{
		`exec > >(echo $BASHPID; exec sleep 200)`: true,
		`sleep 200 <&0 & echo $!`:                 false,
		`sleep 200 | sleep 200 & echo $!`:         false,
	} {
		var stdout strings.Builder
		spec := bash(t, script)
		spec.Stdin, spec.Stdout = strings.NewReader("input"), &stdout
		c, err := start(t.Context(), &spec)
		if err != nil {
			t.Fatal(err)
		}
		c.wait(&output{})
		for stdout.Len() == 0 {
			c.passOutput(pollInterval, &output{})
		}
		if got := c.tree.census.isFilter(pids(t, stdout.String())[0]); got != want {
			t.Errorf("%s: a filter: %v, want %v", script, got, want)
		}
		c.tree.kill()
		c.close()
	}
}

// run fails the test if a daemon is waited for.
func TestDaemonWithTheOutputIsEnded(t *testing.T) {
	for name, daemon := range map[string]string{
		"idle":    `sleep 200`,
		"ticking": `while sleep 0.02; do echo >&2; done`,
		"busy":    `while :; do echo >&2; sleep 0.002; done`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			exit, stdout, _, err := run(t, shell(daemon+` & echo $!; exit 4`))
			wantGone(t, pids(t, stdout))
			if exit != 4 || err != nil {
				t.Errorf("got %d, %v; want 4", exit, err)
			}
		})
	}
}

func TestDaemonWithoutTheOutputIsNotWaitedFor(t *testing.T) {
	spec := shell(`exec >/dev/null 2>&1; sleep 200 &`)
	c, err := start(t.Context(), &spec)
	if err != nil {
		t.Fatal(err)
	}
	defer c.close()
	defer c.tree.kill()
	c.wait(&output{})
	eventually(t, "the output has ended", func() bool { return !c.passOutput(0, &output{}) && !c.outputOpen() })
	if !c.pipesOpen() {
		t.Error("the daemon does not have the witness")
	}
}
