package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// These tests show that ending a tree harms no process outside it.

// A runner's own end of a pipe can have any number, that of the witness too.
func TestRunnerIsNotInItsTree(t *testing.T) {
	// Past rangeAge all processes are tried, and the runner is one.
	script := `readlink /proc/$PPID/fd/19 /proc/$$/fd/19; sleep 0.12; sleep 200 &`
	spec := role("crowd", strconv.Itoa(witnessFd), "/bin/sh", "-c", script)
	spec.Env = append(spec.Env, "PATH="+os.Getenv("PATH"))
	_, stdout, _, err := run(t, spec)
	if lines := strings.Fields(stdout); err != nil || len(lines) != 3 || lines[0] != lines[1] || lines[2] != "<nil>" {
		t.Errorf("got %q, %v; want one pipe twice, then no error", stdout, err)
	}

	self, _ := inspect(os.Getpid())
	if sameTick := (&tree{born: self.started}); sameTick.mayDescend(self) {
		t.Error("a runner as young as its program may be taken for a member")
	}
}

// An ssh master or a build daemon is handed its client's output.
func TestOlderServerWithTheOutputIsSpared(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	if err := unix.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	serve := `(read client <"$0"; exec >/proc/$client/fd/1; echo $client; exec sleep 200) & echo $!; wait`
	_, line := outside(t, Spec{Path: "sh", Args: []string{"-c", serve, fifo}, Env: os.Environ()})
	server := pids(t, line())[0]
	defer unix.Kill(server, unix.SIGKILL) //nolint:errcheck // it is gone if the test has failed
	before, _ := inspect(server)
	eventually(t, "the server is older", func() bool { return startClock() > before.started })

	// Past rangeAge all processes are tried. The subshell leaves the client's stdout in place for the server.
	client := shell(`sleep 0.12; (echo $$ >"$0"); exec sleep 200`)
	client.Args = append(client.Args, fifo)
	wantGone(t, cancelAtLine(t, client))
	if !alive(server) {
		t.Error("the server was killed")
	}
}

func TestNumberThatWentToAStrangerLeavesTheTree(t *testing.T) {
	_, line := outside(t, role("sleep"))
	pid, _ := strconv.Atoi(line())
	for earlier, want := range map[int64]bool{0: true, 1: false} {
		member, _ := inspect(pid)
		member.started -= earlier
		tree := &tree{root: pid, members: map[int]process{pid: member}}
		tree.update(slices.Values([]int{}))
		if _, in := tree.members[pid]; in != want {
			t.Errorf("known as started %d ticks earlier: in the tree = %v, want %v", earlier, in, want)
		}
	}
}
