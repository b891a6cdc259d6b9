package change

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// An Input is files that went into a result, as they were when its case ran.
type Input struct {
	Dir    string // absolute
	Glob   string // or a slash path, from Dir; a directory stands for all that is in it
	Digest string // of the names and contents, so it also shows a file that has come or gone
}

// Inputs digests files, each set of them once. The zero Inputs is ready for use by many goroutines.
type Inputs struct{ digests sync.Map }

// Of returns the files that a glob names from dir, as they were when it was first asked.
func (in *Inputs) Of(dir, glob string) Input {
	input := Input{Dir: dir, Glob: glob}
	once, _ := in.digests.LoadOrStore(input, sync.OnceValue(input.digest))
	input.Digest = once.(func() string)()
	return input
}

// Check returns ErrStale, led by a path from root, if any of the inputs has changed.
func (in *Inputs) Check(inputs []Input, root string) error {
	for _, input := range inputs {
		if in.Of(input.Dir, input.Glob) != input {
			name, _ := filepath.Rel(root, filepath.Join(input.Dir, input.Glob)) // both are absolute
			return fmt.Errorf("%s: %w", filepath.ToSlash(name), ErrStale)
		}
	}
	return nil
}

// Files returns the slash paths from Dir of the files and links, sorted. A transcript or a golden
// file counts only if it is named, or accepting one change would make all the others stale.
func (input Input) Files() (names []string) {
	fsys := os.DirFS(input.Dir)
	matches := []string{input.Glob}
	if _, err := fs.Lstat(fsys, input.Glob); err != nil {
		matches, _ = doublestar.Glob(fsys, input.Glob, doublestar.WithNoFollow()) // a bad glob names nothing
	}
	entered := map[string]bool{}
	for i := 0; i < len(matches); i++ {
		_ = fs.WalkDir(fsys, matches[i], func(name string, entry fs.DirEntry, _ error) error {
			if entry == nil || entry.IsDir() {
				return nil
			}
			isExpectation := path.Ext(name) == ".expected" || path.Ext(name) == ".golden"
			if name == input.Glob || !isExpectation {
				names = append(names, name)
			}
			if dir := input.linkedDir(name, entry); dir != "" && !entered[dir] {
				entered[dir], matches = true, append(matches, name)
			}
			return nil
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// linkedDir returns the directory that an entry leads to, if a case gets what is in it: one
// below Dir, and not above the link. For any other entry it returns "".
func (input Input) linkedDir(name string, entry fs.DirEntry) string {
	if entry.Type()&fs.ModeSymlink == 0 {
		return ""
	}
	link := filepath.Join(input.Dir, name)
	if info, err := os.Stat(link); err != nil || !info.IsDir() {
		return ""
	}
	resolved := func(path string) string {
		path, _ = filepath.EvalSymlinks(path) // each has just been reached
		return path + string(filepath.Separator)
	}
	dir := resolved(link)
	if !strings.HasPrefix(dir, resolved(input.Dir)) || strings.HasPrefix(resolved(filepath.Dir(link)), dir) {
		return ""
	}
	return dir
}

func (input Input) digest() string {
	sum := sha256.New()
	for _, name := range input.Files() {
		file := filepath.Join(input.Dir, name)
		// What is no link, or no plain file, has nothing to add.
		target, _ := os.Readlink(file)
		content, _ := Read(file)
		fmt.Fprintf(sum, "%q %q %s\n", name, target, SourceDigest(content))
	}
	return hex.EncodeToString(sum.Sum(nil))
}
