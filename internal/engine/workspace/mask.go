package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/trigate/trigate/internal/gotest/testname"
)

// A Secret is a value that no kept file may contain, and the variable that has it.
type Secret struct{ Name, Value string }

// quoteAround quotes words for a shell, with each secret in them as its variable.
func quoteAround(secrets []Secret, words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quoteWord(secrets, word)
	}
	return strings.Join(quoted, " ")
}

func quoteWord(secrets []Secret, word string) string {
	for _, s := range secrets {
		if before, after, found := strings.Cut(word, s.Value); found {
			// A name need not be one that the shell knows.
			variable := `"$(printenv ` + testname.QuotePOSIX(s.Name) + `)"`
			return quoteWord(secrets, before) + variable + quoteWord(secrets, after)
		}
	}
	return testname.QuotePOSIX(word)
}

// Mask applies mask to the names, contents and link targets in the case's
// directories, which are about to be kept. What it cannot mask it removes.
func (w *Workspace) Mask(mask func(string) string) error {
	d := cmp.Or(w.adopted, w.dirs)
	if d == nil {
		return nil
	}
	root, err := os.OpenRoot(d.root)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // its files are closed
	if d == w.adopted {
		return maskDir(root, ".", "", mask)
	}
	return maskDir(root, ".", programDir, mask) // that was built before the case ran, and masking would only break it
}

// Leave names a directory that the runtime keeps by itself, whatever the verdict.
func (w *Workspace) Leave(dir string) { w.left = dir }

// MaskLeft is Mask for that directory.
func (w *Workspace) MaskLeft(mask func(string) string) error {
	if w.left == "" {
		return nil
	}
	root, err := os.OpenRoot(w.left)
	if errors.Is(err, fs.ErrNotExist) { // the runtime did not get that far
		return nil
	}
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // its files are closed
	return maskDir(root, ".", "", mask)
}

func maskDir(root *os.Root, dir, except string, mask func(string) string) error {
	entries, err := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if name == except {
			continue
		}
		if maskEntry(root, name, entry.Type(), mask) != nil {
			err = errors.Join(err, root.RemoveAll(name))
		} else if masked := mask(entry.Name()); masked != entry.Name() {
			err = errors.Join(err, root.Rename(name, path.Join(dir, masked)))
		}
	}
	return err
}

// maxMasked is the size of the largest file that is read to be masked.
const maxMasked = 256 << 20

func maskEntry(root *os.Root, name string, kind fs.FileMode, mask func(string) string) error {
	switch {
	case kind.IsDir():
		return maskDir(root, name, "", mask)
	case kind&fs.ModeSymlink != 0:
		target, err := root.Readlink(name)
		if err != nil || mask(target) == target {
			return err
		}
		return errors.Join(root.Remove(name), root.Symlink(mask(target), name))
	case !kind.IsRegular():
		return nil
	}
	info, err := root.Stat(name)
	if err != nil || info.Size() > maxMasked {
		return errors.Join(err, errors.New("the file cannot be read whole"))
	}
	content, err := root.ReadFile(name)
	if err != nil {
		return err
	}
	masked := mask(string(content))
	if masked == string(content) {
		return nil
	}
	// A new file, since this one may be read-only, or a hard link to one outside.
	return errors.Join(root.Remove(name), root.WriteFile(name, []byte(masked), info.Mode().Perm()))
}
