package host_test

import (
	"runtime"
	"testing"

	"github.com/trigate/trigate/internal/host"
)

func TestLacks(t *testing.T) {
	t.Setenv("HOST_TEST_SET", "1")
	t.Setenv("HOST_TEST_EMPTY", "")
	met := []string{"exec:go", "os:" + runtime.GOOS, "arch:" + runtime.GOARCH, "env:HOST_TEST_SET", "file:host.go", "file:" + t.TempDir(), "symlink"}
	if cause := host.Lacks(met, "."); cause != "" {
		t.Errorf("met requirements hold: %s", cause)
	}
	for need, why := range map[string]string{
		"exec:no-such-program": "no such program on PATH",
		"os:beos":              "this host is " + runtime.GOOS,
		"arch:vax":             "this host is " + runtime.GOARCH,
		"env:HOST_TEST_EMPTY":  "the variable is not set",
		"file:host.go":         "no such file or directory",
		"camera":               "unknown requirement",
	} {
		want := "requires " + need + ": " + why
		if got := host.Lacks([]string{need, "exec:go", need}, t.TempDir()); got != want+"; "+want {
			t.Errorf("got %q, want twice %q", got, want)
		}
	}
}
