//go:build unix

package shell

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/sys/proc"
)

// The hundred run at once, as far as -parallel allows, and so load each other.
func TestServer(t *testing.T) {
	t.Parallel()
	for i := range 100 {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Parallel()
			f := start(t.Context(), t, nil)
			f.want("serve &", "")
			f.want(`addr=$(await 'listening on (\S+)')`, "")
			f.want("ask $addr hello", "HELLO\n")
			f.want("kill -INT %1", "")
			f.want("wait | sed s/$addr/ADDR/", "listening on ADDR\nbye\n!asked for hello\n[3]")
			assert.NilError(t, f.Close())
		})
	}
}

func TestJobs(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, map[string]func(context.Context, *FuncCall) (int, error){
		"idle": func(ctx context.Context, call *FuncCall) (int, error) {
			fmt.Fprintln(call.Stdout, "up")
			<-ctx.Done()
			if len(call.Args) > 0 {
				return 5, nil
			}
			return 0, ctx.Err()
		},
	})
	f.want("false; sleep 100 & echo $? $!", "0 %1\n")
	f.want("kill -0 $! && kill $!; wait $!", "[143]")
	f.want("{ echo up; sleep 100; echo late; } & await up; kill -s INT %1; wait", "up\n[130]")
	f.want("while true; do :; done & kill -KILL %%; wait", "[137]")
	f.want("sh -c 'echo $$; exec sleep 100' & kill $(await '(\\d+)'); wait >/dev/null", "[143]")
	f.want("(echo a; exit 4) & echo b & wait", "a\nb\n[4]")
	f.want("echo one & echo two & await '(o.e)' %1; wait %2 %1", "one\ntwo\none\n")
	f.want("printf 'n 1\\nn 2\\n' & await 'n (.)'; await 'n (.)'; wait >/dev/null", "1\n2\n")
	f.want("{ printf 'ready> '; sleep 100; } & await 'ready>'; kill %1; wait", "ready> [143]")
	f.want("idle & await up; kill -INT %1; wait", "up\n[130]")
	f.want("idle gracefully & await up; kill -INT %1; wait", "up\n[5]")
	f.want("idle & await up", "")
	assert.NilError(t, f.Close())
}

func TestJobsThatFailTheCase(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		`serve & ask $(await 'on (\S+)') crash`:          "\"crash\"\njob %1 (serve &) has printed:\nlistening on",
		"no-such-program &":                              "is not found",
		"sh -c 'kill -SEGV $$' & wait":                   "died by signal SIGSEGV",
		"sh -c 'echo no port; exit 1' & await listening": "ended with status 1, and never printed a match for `listening`",
		"await x":              "await: there is no job",
		"true & wait %2":       `found "%2", want a job: the latest is %1`,
		"true & await '('":     "missing closing )",
		"true & kill -NOPE %1": "want a signal",
		`sh -c 'trap "kill -SEGV $$" INT; echo up; while :; do sleep 1; done' & await up; kill -INT %1; wait`: "SIGSEGV",
	} {
		f := start(t.Context(), t, nil)
		_, err := f.try(command)
		if err == nil {
			err = f.Close()
		}
		assert.Check(t, err != nil && strings.Contains(err.Error(), want), "%s gave %v, want %s", command, err, want)
	}
}

func TestATimeOutSaysWhatWasAwaited(t *testing.T) {
	t.Parallel()
	ctx, expire := context.WithCancelCause(t.Context())
	defer expire(nil)
	f := start(ctx, t, nil)
	f.want("{ echo starting; sleep 100; } & await starting", "")
	j := f.jobs[0]
	go func() {
		// The pattern's cursor appears once await has looked.
		for waiting := false; !waiting; {
			j.mu.Lock()
			waiting = j.cursors["ready"] != nil
			j.mu.Unlock()
		}
		expire(context.DeadlineExceeded)
	}()
	_, err := f.try("await ready")
	assert.ErrorContains(t, err, "while waiting for a match for `ready`")
	assert.ErrorContains(t, err, "has printed:\nstarting")
}

func TestNothingIsLeftRunning(t *testing.T) {
	t.Parallel()
	f := start(t.Context(), t, nil)
	var pids []int
	for _, command := range []string{
		`sh -c 'trap "" TERM INT; echo $$; exec sleep 100' & await '(\d+)'`,
		`sh -c 'sleep 100 & echo $!; wait' | cat & await '(\d+)'`,
		`sh -c 'sleep 100 >/dev/null 2>&1 & echo $!'`,
	} {
		run, err := f.try(command)
		assert.NilError(t, err)
		pids = append(pids, must(strconv.Atoi(strings.TrimSpace(run.Stdout))))
	}
	for _, pid := range pids {
		assert.Assert(t, isRunning(t, pid), "process %d must live until the case ends", pid)
	}
	assert.NilError(t, f.Close())
	for _, pid := range pids {
		assert.Check(t, !isRunning(t, pid), "process %d is left", pid)
	}
}

// isRunning counts an orphan that nobody has reaped as ended.
func isRunning(t *testing.T, pid int) bool {
	t.Helper()
	if syscall.Kill(pid, 0) != nil {
		return false
	}
	var state strings.Builder
	exit, err := proc.Run(t.Context(), proc.Spec{Path: "cat", Args: []string{fmt.Sprintf("/proc/%d/stat", pid)}, Stdout: &state, Stderr: io.Discard})
	assert.NilError(t, err)
	return exit == 0 && !strings.Contains(state.String(), ") Z") || exit != 0 && syscall.Kill(pid, 0) == nil
}

func TestTerminal(t *testing.T) {
	t.Parallel()
	if err := proc.CheckTerminal(); err != nil {
		t.Skip(err)
	}
	f := start(t.Context(), t, nil)
	f.mode.Terminal = proc.NewDialogue([]proc.Exchange{{Expect: "Password: ", Send: "secret\n"}, {Expect: "up\n", Send: "\x03"}})
	f.want("echo before >&2; stty size", "before\n24 80\n")
	f.want("echo a | sh -c 'for n in 0 1 2; do test -t $n; echo $?; done' | cat", "1\n1\n0\n")
	f.want("login", "Password: \n6 characters\n")
	assert.Assert(t, f.mode.Terminal.Unfinished() != nil)
	f.want("sh -c 'echo up; exec sleep 100'", "up\n^C[130]")
	assert.NilError(t, f.mode.Terminal.Unfinished())
}
