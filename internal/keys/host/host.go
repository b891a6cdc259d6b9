// Package host says whether this machine has what a case or a gate leaf
// requires, and reads such requirements from a header or a plan.
package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

// Lacks returns the cause of a hold: each requirement that this host does not
// meet, and why. It returns "" if all are met. A relative file: path starts at dir.
func Lacks(requires []string, dir string) (cause string) {
	var unmet []string
	for _, need := range requires {
		if err := check(need, dir); err != nil {
			unmet = append(unmet, fmt.Sprintf("requires %s: %v", need, err))
		}
	}
	return strings.Join(unmet, "; ")
}

// Excludes returns why a case with these conditions of `only` does not apply to
// this host, or "" if it does. Several names of one kind are alternatives, since
// no host has two: ["os:linux", "os:darwin", "!arch:386"] is either system, on
// any other processor.
func Excludes(only []string) (cause string) {
	met := map[string]bool{} // for each kind that has a name without `!`
	excluded := false
	for _, condition := range only {
		fits := check(condition, "") == nil
		if kind, _, _ := strings.Cut(condition, ":"); !strings.HasPrefix(kind, "!") {
			met[kind] = met[kind] || fits
		} else if !fits {
			excluded = true
		}
	}
	for _, fits := range met {
		excluded = excluded || !fits
	}
	if !excluded {
		return ""
	}
	return fmt.Sprintf("only %s: this host is %s/%s", strings.Join(only, ", "), runtime.GOOS, runtime.GOARCH)
}

func check(need, dir string) error {
	if opposite, negated := strings.CutPrefix(need, "!"); negated {
		if check(opposite, dir) == nil {
			return fmt.Errorf("this host meets %s", opposite)
		}
		return nil
	}
	what, name, _ := strings.Cut(need, ":")
	switch what {
	case "exec":
		if _, err := exec.LookPath(name); err != nil {
			return errors.New("no such program on PATH")
		}
	case "os":
		if name == "unix" && slices.Contains(unixSystems, runtime.GOOS) {
			return nil
		}
		return is(runtime.GOOS, name)
	case "arch":
		return is(runtime.GOARCH, name)
	case "env":
		if os.Getenv(name) == "" {
			return errors.New("the variable is not set")
		}
	case "file":
		_, err := os.Stat(disk.From(dir, name))
		return errors.Unwrap(err)
	case "symlink":
		return trySymlink()
	default:
		return errors.New("unknown requirement")
	}
	return nil
}

func is(have, want string) error {
	if have != want {
		return fmt.Errorf("this host is %s", have)
	}
	return nil
}

// trySymlink links to a directory, which on Windows takes a privilege.
func trySymlink() error {
	dir, err := os.MkdirTemp("", "trigate-symlink-")
	if err != nil {
		return err
	}
	link := filepath.Join(dir, "link")
	err = os.Symlink(dir, link)
	if err == nil {
		_, err = os.Readlink(link) // Wine reports success and makes no link
	}
	return errors.Join(err, os.RemoveAll(dir))
}
