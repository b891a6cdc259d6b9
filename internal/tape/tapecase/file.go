package tapecase

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/tape"
)

// nameOf returns the slash path of c's tape from the suite's directory, which it
// must not leave. The tape need not exist.
func nameOf(f *runner.File, c *casefile.Case) (string, error) {
	name := path.Join(path.Dir(f.ID), c.Tape)
	switch {
	case path.IsAbs(c.Tape) || filepath.IsAbs(c.Tape) || !filepath.IsLocal(name):
		return "", c.Errorf("tape", "%q is outside the suite's directory", c.Tape)
	case strings.Contains(c.Tape, `\`):
		return "", c.Errorf("tape", "%q contains a backslash: use / as the separator", c.Tape)
	case path.Ext(name) != tape.Ext: // or a recording could replace any file of the suite
		return "", c.Errorf("tape", "%q is not named as a tape is: NAME%s", c.Tape, tape.Ext)
	}
	// Even a link that stays inside would give one tape two names.
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(filepath.Join(f.Root, part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			const format = "%q is reached by the link %s: name the tape itself, inside the suite's directory"
			return "", c.Errorf("tape", format, c.Tape, part)
		}
	}
	return name, nil
}

// shownName returns c's tape as the user would open it.
func shownName(f *runner.File, c *casefile.Case) string {
	return filepath.Join(filepath.Dir(f.Path), c.Tape)
}

// open opens the tape of c, which the caller must close by calling done.
func (s *Suite) open(ctx context.Context, f *runner.File, c *casefile.Case) (_ *tape.Tape, done func(), err error) {
	name, err := nameOf(f, c)
	if err != nil {
		return nil, nil, err
	}
	root, err := os.OpenRoot(f.Root)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close() //nolint:errcheck // only read
	shown := shownName(f, c)
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() { // opening a pipe may never return
		return nil, nil, c.Errorf("tape", "%s cannot be read: it is not a plain file", shown)
	}
	file, err := root.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && c.TapeDigest == "":
		command := cmp.Or(s.Mode.Command, "go test -gate.record")
		return nil, nil, c.Errorf("tape", "%s is missing: record it with %s", shown, command)
	case err != nil:
		return nil, nil, c.Errorf("tape", "%s cannot be read: %v", shown, cmp.Or(errors.Unwrap(err), err))
	}
	done = func() { _ = file.Close() } // only read
	opened, err := tape.Open(ctx, shown, file, c.TapeDigest)
	if err != nil {
		done()
		return nil, nil, err
	}
	return opened, done, nil
}
