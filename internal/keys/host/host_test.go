package host_test

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/trigate/trigate/internal/keys/host"
	"github.com/trigate/trigate/internal/lang/literal"
)

func TestLacks(t *testing.T) {
	t.Setenv("HOST_TEST_SET", "1")
	t.Setenv("HOST_TEST_EMPTY", "")
	met := []string{"exec:go", "os:" + runtime.GOOS, "arch:" + runtime.GOARCH, "env:HOST_TEST_SET", "file:host.go", "file:" + t.TempDir()}
	if runtime.GOOS != "windows" { // where a link takes a privilege
		met = append(met, "symlink")
	}
	if cause := host.Lacks(met, "."); cause != "" {
		t.Errorf("met requirements hold: %s", cause)
	}
	for need, why := range map[string]string{
		"exec:no-such-program": "no such program on PATH",
		"os:beos":              "this host is " + runtime.GOOS,
		"arch:vax":             "this host is " + runtime.GOARCH,
		"env:HOST_TEST_EMPTY":  "the variable is not set",
		"file:host.go":         syscall.ENOENT.Error(),
		"camera":               "unknown requirement",
	} {
		want := "requires " + need + ": " + why
		if got := host.Lacks([]string{need, "exec:go", need}, t.TempDir()); got != want+"; "+want {
			t.Errorf("got %q, want twice %q", got, want)
		}
	}
}

func TestNegationAndUnix(t *testing.T) {
	unix := map[bool]string{true: "os:unix", false: "!os:unix"}[runtime.GOOS != "windows"]
	if cause := host.Lacks([]string{unix, "!os:plan9", "!exec:no-such-program"}, "."); cause != "" {
		t.Errorf("met requirements hold: %s", cause)
	}
	if got, want := host.Lacks([]string{"!exec:go"}, "."), "requires !exec:go: this host meets exec:go"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExcludes(t *testing.T) {
	system, arch := "os:"+runtime.GOOS, "arch:"+runtime.GOARCH
	for only, applies := range map[string]bool{
		"":                          true,
		system + " " + arch:         true,
		"os:plan9 " + system:        true,
		system + " !arch:wasm":      true,
		"os:plan9":                  false,
		"os:plan9 " + arch:          false,
		system + " !" + arch:        false,
		"!os:plan9 !" + system:      false,
		system + " arch:wasm os:js": false,
	} {
		if cause := host.Excludes(strings.Fields(only)); (cause == "") != applies {
			t.Errorf("only %s: got %q", only, cause)
		}
	}
}

func TestUnknownNamesAreRefused(t *testing.T) {
	type reader func(*literal.Field) ([]string, error)
	for _, test := range []struct {
		read       reader
		text, want string
	}{
		{host.Requirements, "os:linx", "did you mean `os:linux`?"},
		{host.Requirements, "os:Linux", "did you mean `os:linux`?"},
		{host.Requirements, "os:macOS", "did you mean `os:darwin`?"},
		{host.Requirements, "!arch:x64", "did you mean `arch:amd64`?"},
		{host.Requirements, "!os:beos", "which is no GOOS: want one of"},
		{host.Requirements, "os:beos", "<nil>"}, // it holds
		{host.Conditions, "os:beos", "which is no GOOS: want one of"},
		{host.Conditions, "exec:git", "want os:NAME or arch:NAME"},
		{host.Conditions, "!os:unix", "<nil>"},
	} {
		header, err := literal.NewScanner(fmt.Sprintf("#{ key = [%q] }", test.text)).Header()
		if err == nil {
			_, err = test.read(&header.Fields[0])
		}
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want %s", test.text, err, test.want)
		}
	}
}
