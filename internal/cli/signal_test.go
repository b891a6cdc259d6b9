//go:build unix

package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// go tool turns a death by signal into exit 0, so tri must never die of one that it can catch.
func TestSignalsBecomeStatuses(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"gate.plan":   `#{ leaves = [{ name = "a", command = ["sleep", "600"], memoryCeiling = 1GiB }] }`,
		"spin.tri":    "bool main() {\n while (true) { print(\"y\") }\n return true\n}\n",
		"a_test.tri":  "bool main() {\n while (true) {}\n return true\n}\n",
		"failing.tap": "not ok\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// Each prints a line and then goes on for ever. Some clean up after a signal, and some cannot.
	for _, args := range []string{"gate", "leaf --plan gate.plan a", "test --json a_test.tri", "spin.tri", "verdict --report tap failing.tap -"} {
		for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE} {
			if signal.Ignored(sig) || sig == syscall.SIGPIPE && args != "spin.tri" {
				continue
			}
			if got := statusAfter(t, dir, strings.Fields(args), sig); got.ExitCode() != 128+int(sig) {
				t.Errorf("tri %s after %v: %v", args, sig, got)
			}
		}
	}
}

func statusAfter(t *testing.T, dir string, args []string, sig syscall.Signal) *os.ProcessState {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "tri", args...)
	_, stdinErr := cmd.StdinPipe() // it stays open
	out, stdoutErr := cmd.StdoutPipe()
	cmd.Dir, cmd.Stderr = dir, cmd.Stdout
	if stdinErr != nil || stdoutErr != nil || cmd.Start() != nil {
		t.Fatal("cannot start tri")
	}
	if _, err := bufio.NewReader(out).ReadByte(); err != nil {
		t.Fatal(err)
	}
	if sig == syscall.SIGPIPE {
		_ = out.Close()
	} else {
		_ = cmd.Process.Signal(sig)
	}
	_ = cmd.Wait()
	return cmd.ProcessState
}
