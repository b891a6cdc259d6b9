package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestConfinedProgramWritesOnlyWhereItMay(t *testing.T) {
	if !CanConfine() {
		t.Skip("needs Landlock")
	}
	inside, outside := t.TempDir(), t.TempDir()
	precious := filepath.Join(outside, "precious")
	if err := os.WriteFile(precious, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	for command, allowed := range map[string]bool{
		`mkdir a b && echo x >a/f && mv a/f b/ && ln b/f a/ && rm -r a b`: true,
		`cat "$OUT/precious" >/dev/null 2>/dev/stdout`:                    true,
		`echo x >>"$OUT/precious"`:                                        false,
		`echo x >"$OUT/new"`:                                              false,
		`rm "$OUT/precious"`:                                              false,
		`mv "$OUT/precious" .`:                                            false,
		`mkdir "$OUT/dir"`:                                                false,
		`ln -s "$OUT" link && echo x >link/precious`:                      false,
		`ln "$OUT/precious" hard && echo x >hard`:                         false,
	} {
		status, err := Run(t.Context(), Spec{
			Path: "sh", Args: []string{"-c", command}, Dir: inside, Env: append(os.Environ(), "OUT="+outside), Writable: []string{inside},
		})
		if err != nil || (status == 0) != allowed {
			t.Errorf("%s: got the status %d and %v", command, status, err)
		}
	}
	left, _ := os.ReadDir(outside)
	if text, _ := os.ReadFile(precious); string(text) != "mine" || len(left) != 1 {
		t.Errorf("outside are %v, and the file contains %q", left, text)
	}
	// The rules bind no thread that this process goes on to use.
	for range 20 {
		status, err := Run(t.Context(), Spec{Path: "sh", Args: []string{"-c", `echo x >"$0"`, precious}})
		if status != 0 || err != nil {
			t.Fatalf("a later program: got the status %d and %v", status, err)
		}
	}
}

func TestConfinedProgramSignalsOnlyItsOwn(t *testing.T) {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < 6 {
		t.Skip("needs the Landlock of Linux 6.12")
	}
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Wait() })
	for command, allowed := range map[string]bool{
		"sleep 600 & kill $!":                         true,
		"kill " + strconv.Itoa(bystander.Process.Pid): false,
		"kill -0 $PPID":                               false,
	} {
		status, err := Run(t.Context(), Spec{Path: "sh", Args: []string{"-c", command}, Env: os.Environ(), Writable: []string{}})
		if err != nil || (status == 0) != allowed {
			t.Errorf("%s: got the status %d and %v", command, status, err)
		}
	}
}
