package proc

import (
	"io"
	"os/exec"
	"strconv"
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

func TestFilterThatWorksIsNotTakenForADaemon(t *testing.T) {
	micros := strconv.FormatInt(3*daemonIdle.Microseconds(), 10)
	spec := bash(t, `exec > >(read line; now() { t=${EPOCHREALTIME/[.,]}; }; now; end=$((t+`+micros+`))
		while now; ((t < end)); do :; done; echo $line); echo one`)
	if _, stdout, _, err := run(t, spec); stdout != "one\n" || err != nil {
		t.Errorf("got %q, %v", stdout, err)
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
	eventually(t, "the output has ended", func() bool { return !c.passOutput(0, &output{}) && !c.outputHeld() })
	if !c.pipesHeld() {
		t.Error("the daemon does not have the witness")
	}
}
