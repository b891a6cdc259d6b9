// Package host says whether this machine has what a case or a gate leaf
// requires. It imports nothing of ours.
package host

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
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

func check(need, dir string) error {
	what, name, _ := strings.Cut(need, ":")
	switch what {
	case "exec":
		if _, err := exec.LookPath(name); err != nil {
			return errors.New("no such program on PATH")
		}
	case "os":
		return is(runtime.GOOS, name)
	case "arch":
		return is(runtime.GOARCH, name)
	case "env":
		if os.Getenv(name) == "" {
			return errors.New("the variable is not set")
		}
	case "file":
		if !filepath.IsAbs(name) {
			name = filepath.Join(dir, name)
		}
		_, err := os.Stat(name)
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

// trySymlink links to a folder, which on Windows takes a privilege.
func trySymlink() error {
	dir, err := os.MkdirTemp("", "trigate-symlink-")
	if err != nil {
		return err
	}
	return errors.Join(os.Symlink(dir, filepath.Join(dir, "link")), os.RemoveAll(dir))
}
