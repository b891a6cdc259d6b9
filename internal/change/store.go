package change

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// Off is the directory setting under which no pending change is saved.
const Off = "off"

// A Store has the pending changes of one checkout: a file for each, so that
// processes which fail at once need no lock. The nil Store saves none.
//
// Under its directory there is one for each directory of expectations, which lets
// a passing run see with one system call that it has nothing to clear.
type Store struct {
	Root string // the checkout's directory, absolute
	Dir  string // where this checkout's changes are

	// Watch, if set, is told of each directory whose files matter to this run.
	Watch func(dir string)

	mu       sync.Mutex
	listed   map[string]map[string]bool  // by directory of expectations, the base names of its changes
	failures map[string]map[Failure]bool // by the directory that was asked for, as they were then
}

// Open returns the store of the checkout that the absolute directory from is in.
// Its changes are under dir, which starts at the checkout, or for "" in the user's
// cache directory. Without such a directory, or for Off, it returns nil.
func Open(dir, from string) *Store {
	root := CheckoutRoot(from)
	switch dir {
	case Off:
		return nil
	case "":
		cache, err := os.UserCacheDir()
		if err != nil {
			return nil
		}
		dir = filepath.Join(cache, "trigate", "pending")
	default:
		dir = disk.From(root, dir)
	}
	// A shell may have reached the checkout through a link.
	identity, err := filepath.EvalSymlinks(root)
	if err != nil {
		identity = root
	}
	return &Store{
		Root: root, Dir: filepath.Join(dir, shortDigest(identity)),
		listed: map[string]map[string]bool{}, failures: map[string]map[Failure]bool{},
	}
}

// CheckoutRoot returns the nearest directory at or above dir that is the root of a
// Go module or of a git repository, else dir itself.
func CheckoutRoot(dir string) string { return cmp.Or(disk.Above(dir, "go.mod", ".git"), dir) }

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// subdir returns where the changes are of the expectations in a directory.
func (s *Store) subdir(dir string) string {
	rel, _ := filepath.Rel(s.Root, dir) // on another drive, where Save fails too, any name will do
	return filepath.Join(s.Dir, shortDigest(filepath.ToSlash(rel)))
}

func baseName(path, part string) string {
	name := shortDigest(filepath.Base(path) + "\x00" + part)
	if strings.HasPrefix(part, failureMark) {
		return name + FailureExt
	}
	return name + Ext
}

// saveAttempts is how often Save tries, since a run that clears its last change
// removes a directory that Save may just have made.
const saveAttempts = 10

// Save makes an edit pending, in place of an earlier one of the same part.
func (s *Store) Save(e *Edit) error {
	if s == nil {
		return errors.New("pending changes are off")
	}
	data, err := encode(e, s.Root)
	if err != nil {
		return err
	}
	dir, _ := filepath.Split(e.Path)
	base := baseName(e.Path, e.Part)
	for range saveAttempts {
		err = safefile.Write(filepath.Join(s.subdir(dir), base), bytes.NewReader(data))
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list(dir)[base] = true
	return err
}

// Clear removes the pending change of a part, if it has one. A change that stays
// by mistake is seen in the review, so there is no error.
func (s *Store) Clear(path, part string) {
	if s == nil {
		return
	}
	dir, _ := filepath.Split(path) // which, unlike Dir, does not clean it again
	s.mu.Lock()
	defer s.mu.Unlock()
	names := s.list(dir)
	if len(names) == 0 { // as in nearly every passing run, which spares the digest
		return
	}
	if base := baseName(path, part); names[base] {
		delete(names, base)
		_ = RemovePending(filepath.Join(s.subdir(dir), base), filepath.Dir(s.Dir))
	}
}

// HasAnyIn reports whether a file directly in a directory has a pending change.
func (s *Store) HasAnyIn(dir string) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.list(dir+string(filepath.Separator))) > 0
}

// list returns the names of the changes for a directory. The caller has locked mu.
func (s *Store) list(dir string) map[string]bool {
	names, known := s.listed[dir]
	if known {
		return names
	}
	names = map[string]bool{}
	s.listed[dir] = names
	subdir := s.subdir(dir)
	if s.Watch != nil {
		s.Watch(subdir)
	}
	entries, _ := os.ReadDir(subdir) // as a rule it does not exist
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return names
}

// RemovePending removes the file of a pending change, and the directories under top
// that this leaves empty.
func RemovePending(file, top string) error {
	if err := safefile.Remove(file); err != nil {
		return err
	}
	for dir := filepath.Dir(file); len(dir) > len(top) && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}
