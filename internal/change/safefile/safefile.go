// Package safefile replaces files so that they are always whole, whenever the
// process dies, and keeps concurrent writers from losing each other's work.
package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/trigate/trigate/internal/sys/disk"
)

const draftPrefix, draftSuffix = ".trigate-", ".tmp"

// IsDraft reports whether a base name is that of a Draft's file.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

// A Draft is a temporary file beside the file that it is to replace. The caller
// must end it with Commit or Discard.
type Draft struct {
	*os.File
	target string
}

// Create starts a draft of target, and makes its directory. A new file gets the
// mode perm, less the umask.
func Create(target string, perm fs.FileMode) (*Draft, error) {
	for {
		// os.CreateTemp would ignore the umask.
		name := filepath.Join(filepath.Dir(target), fmt.Sprintf("%s%016x%s", draftPrefix, rand.Uint64(), draftSuffix))
		file, err := createNew(name, perm)
		if err != nil {
			return nil, err
		}
		if markLive(file) {
			return &Draft{file, target}, nil
		}
		// A Sweep removed it in the instant before it was marked.
		if err := file.Close(); err != nil {
			return nil, err
		}
	}
}

func createNew(name string, perm fs.FileMode) (*os.File, error) {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL | disk.Nonblock
	file, err := os.OpenFile(name, flags, perm)
	if !errors.Is(err, fs.ErrNotExist) {
		return file, err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(name, flags, perm)
}

// Commit puts the draft in its target's place. A file that was there passes on
// its mode and its owner.
func (d *Draft) Commit() error {
	old, err := os.Stat(d.target)
	if err == nil {
		inheritOwner(d.File, old)
		// Without the sync, a power cut could leave an empty file where a good one was.
		err = errors.Join(d.Chmod(old.Mode().Perm()), d.Sync())
	} else {
		err = nil
		inheritDirOwner(d.File)
	}
	if err != nil {
		return errors.Join(err, d.Discard())
	}
	if err := closeAndRename(d.File, d.target); err != nil {
		return errors.Join(err, Remove(d.Name()))
	}
	return nil
}

// Discard removes the draft, and leaves its target as it was.
func (d *Draft) Discard() error { return errors.Join(d.Close(), Remove(d.Name())) }

// Write replaces or makes target, and its directory.
func Write(target string, content io.Reader) error {
	draft, err := Create(target, 0o666)
	if err != nil {
		return err
	}
	if _, err := io.Copy(draft.File, content); err != nil {
		return errors.Join(err, draft.Discard())
	}
	return draft.Commit()
}

// Remove removes a file, if it is there.
func Remove(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Sweep removes the drafts in dir whose writer has died. What it cannot remove
// does no harm, so it reports nothing.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if IsDraft(entry.Name()) && entry.Type().IsRegular() {
			removeIfAbandoned(filepath.Join(dir, entry.Name()))
		}
	}
}

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// Resolve follows links to the file that a write must replace. Neither that file
// nor its directory need exist.
func Resolve(name string) (string, error) {
	const separator = string(filepath.Separator)
	for range maxLinks {
		// Nothing here may clean a name: a .. starts from where the link before it has led.
		parent, base := filepath.Split(name)
		dir, err := filepath.EvalSymlinks(cmp.Or(parent, "."))
		above := strings.TrimRight(filepath.FromSlash(parent), separator)
		canBeMade := above != filepath.VolumeName(above) && base != ".."
		if errors.Is(err, fs.ErrNotExist) && canBeMade {
			dir, err = Resolve(above)
		}
		if err != nil {
			return "", err
		}
		name = filepath.Join(dir, base)
		link, err := os.Readlink(name)
		if err != nil {
			return name, nil //nolint:nilerr // it is no link
		}
		name = link
		if !filepath.IsAbs(link) {
			name = strings.TrimSuffix(dir, separator) + separator + link
		}
	}
	return "", errors.New("its links form a loop")
}
