package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
	"github.com/trigate/trigate/internal/sys/envvar"
)

// program returns the file to execute.
func (s *Spec) program() (string, error) {
	if filepath.Base(s.Path) != s.Path {
		return s.Path, nil
	}
	path, err := exec.LookPath(s.Path)
	if lookup := (*exec.Error)(nil); errors.As(err, &lookup) {
		err = lookup.Err // the StartError names the program
	}
	return path, err
}

// explain finds the cause of a failure to execute path, where the system has one
// error for several.
func (s *Spec) explain(path string, err error) error {
	if s.Dir != "" {
		if info, statErr := os.Stat(s.Dir); statErr != nil {
			return fmt.Errorf("its working directory: %w", statErr)
		} else if !info.IsDir() {
			return fmt.Errorf("its working directory %s is not a directory", s.Dir)
		}
	}
	hasNUL := func(text string) bool { return strings.Contains(text, "\x00") }
	if slices.ContainsFunc(s.Args, hasNUL) || slices.ContainsFunc(s.Env, hasNUL) {
		return errors.New("an argument or a variable contains a NUL byte")
	}
	// The file that does not exist is then the one that the program names.
	if _, statErr := os.Stat(disk.From(s.Dir, path)); statErr == nil && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("its interpreter is missing, or its #! line ends in CRLF: %w", err)
	}
	return err
}

// environment returns Env with only the last entry of each name. It is never nil.
func (s *Spec) environment() []string {
	env := make([]string, 0, len(s.Env))
	seen := make(map[string]bool, len(s.Env))
	for _, entry := range slices.Backward(s.Env) {
		if name := envvar.Name(entry); !seen[name] {
			seen[name] = true
			env = append(env, entry)
		}
	}
	slices.Reverse(env)
	return env
}
