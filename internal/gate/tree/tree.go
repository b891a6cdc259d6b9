// Package tree looks at the files that a gate rests on: which ones a pattern
// names, what they hold, and what git says of them. It only reads, and imports
// nothing of ours.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// StateDir is the name of the folder in which gates keep what they write.
const StateDir = ".gate"

// A Tree is the files in and around a folder. It is safe for concurrent use.
type Tree struct {
	dir    string
	view   atomic.Pointer[View]
	hashes sync.Map // path to hashed
}

// hashed is a digest that holds for as long as the file keeps its stamp.
type hashed struct {
	stamp  Stamp
	digest string
}

// A View answers each question about a Tree once, and repeats that answer from
// then on: a thousand leaves that share inputs cost as much as one.
type View struct {
	tree    *Tree
	folders memo[[]fs.DirEntry]
	globs   memo[[]string]
	files   memo[string]
	lists   memo[*Listing]
	git     func() checkout
}

// New returns the tree whose relative paths start at dir, an absolute path.
func New(dir string) *Tree {
	t := &Tree{dir: dir}
	t.Refresh()
	return t
}

// View returns the latest view.
func (t *Tree) View() *View { return t.view.Load() }

// Refresh returns a view that has seen nothing yet, and makes it the latest.
func (t *Tree) Refresh() *View {
	v := &View{tree: t, git: sync.OnceValue(t.readCheckout)}
	t.view.Store(v)
	return v
}

// Abs returns the file that a slash path of a plan names.
func (t *Tree) Abs(name string) string {
	if name = filepath.FromSlash(name); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.dir, name)
}

// Digest returns the digest of the file at an absolute path, followed by "*"
// if the file may be executed.
func (v *View) Digest(file string) (string, error) {
	return v.files.get(file, func() (string, error) { return v.tree.digest(file) })
}

func (t *Tree) digest(file string) (string, error) {
	now := time.Now()
	stamp, err := StampOf(file)
	if err != nil {
		if target, linkErr := os.Readlink(file); linkErr == nil {
			return Sum([]byte("link to " + target)), nil
		}
		return "", err
	}
	known, _ := t.hashes.Load(file)
	if h, ok := known.(hashed); ok && h.stamp == stamp {
		return h.digest, nil
	}
	digest, err := SumFile(file)
	if stamp.executable {
		digest += "*"
	}
	// A file changed within the same tick of the file system's clock keeps its
	// stamp, so only an older stamp can be trusted. The coarsest tick is FAT's.
	if err == nil && now.Sub(time.Unix(0, stamp.changed)) > 2*time.Second {
		t.hashes.Store(file, hashed{stamp, digest})
	}
	return digest, err
}

// A Stamp tells one state of a file from the next, without reading it.
type Stamp struct {
	size, modified, changed int64
	inode                   uint64
	executable              bool
}

// Sum returns the digest of data, as "sha256:" and 64 hex digits.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// SumFile is Sum for the content of a file.
func SumFile(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	h := sha256.New()
	var buffer [16 << 10]byte
	// With its WriteTo in sight, the file would bring a larger buffer of its own.
	if _, err := io.CopyBuffer(h, struct{ io.Reader }{f}, buffer[:]); err != nil {
		return "", err
	}
	return "sha256:" + hex.EncodeToString(h.Sum(nil)), nil
}

// A memo computes the value of each key once, however many ask at a time.
type memo[V any] struct {
	mu     sync.Mutex
	values map[string]func() (V, error)
}

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	value := m.values[key]
	if value == nil {
		if m.values == nil {
			m.values = map[string]func() (V, error){}
		}
		value = sync.OnceValues(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
