package proc

import (
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPinnedState(t *testing.T) {
	if exec.Command("env", "--default-signal", "--block-signal", "true").Run() != nil {
		t.Skip("needs GNU env")
	}
	state := func(umask, blocked, ignored string) string {
		return "Umask: " + umask + " SigBlk: 0000000000" + blocked + " SigIgn: 0000000000" + ignored + "\n"
	}
	pinned := state("0022", "000000", "000000")
	for name, c := range map[string]struct{ umask, start, users string }{
		"as pinned":   {"022", "", pinned},
		"strict":      {"077", "", state("0077", "000000", "000000")},
		"nohup":       {"022", "nohup", state("0022", "000000", "000001")},
		"job control": {"022", "--ignore-signal=INT,TSTP,TTIN,TTOU", state("0022", "000000", "380002")},
		"all":         {"002", "--block-signal=USR1 nohup", state("0002", "000200", "000001")},
	} {
		t.Run(name, func(t *testing.T) {
			spec := shell(`umask ` + c.umask + `; exec env --default-signal ` + c.start +
				` "$0" play pin grep -E "^(Umask|SigBlk|SigIgn)" /proc/self/status`)
			spec.Args, spec.Pinned = append(spec.Args, role("").Path), true
			// The last line shows that the runner has kept its own state.
			want := strings.Repeat(pinned, 8) + c.users
			if _, stdout, stderr, err := run(t, spec); stdout != want || err != nil {
				t.Errorf("got %v\n%s%swant\n%s", err, stdout, stderr, want)
			}
		})
	}
}

func TestPinnedThreadFollowsTheWorkingDirectory(t *testing.T) {
	defer unix.Umask(unix.Umask(0o077))
	for range 3 {
		dir, _ := filepath.EvalSymlinks(t.TempDir())
		t.Chdir(dir)
		spec := shell("umask; pwd -P")
		spec.Pinned = true
		if _, stdout, _, err := run(t, spec); stdout != "0022\n"+dir+"\n" || err != nil {
			t.Errorf("in %s: got %q, %v", dir, stdout, err)
		}
	}
}

// Containers and other systems pin the umask in this way.
func TestSharedUmaskIsRestored(t *testing.T) {
	defer unix.Umask(unix.Umask(0o077))
	during, _ := forkWithSharedUmask(func() (int, error) { return unix.Umask(0), nil })
	if after := unix.Umask(0); during != 0o022 || after != 0o077 {
		t.Errorf("the umask was %03o for the fork and %03o after it", during, after)
	}
}

func TestSignalIsIgnoredWhileItIsCaught(t *testing.T) {
	signal.Ignore(unix.SIGUSR2)
	restore := ignoredSignals.catch()
	during := isIgnored(unix.SIGUSR2)
	restore()
	if after := signal.Ignored(unix.SIGUSR2); !during || !after {
		t.Errorf("ignored while a program starts: %v, and afterwards: %v", during, after)
	}
}
