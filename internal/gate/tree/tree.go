// Package tree looks at the files that a gate rests on: which ones a pattern
// names, what they contain, and what git says of them. It changes none of them.
package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/trigate/trigate/internal/sys/disk"
)

// StateDir is the name of the directory in which gates keep what they write.
const StateDir = ".gate"

// A Tree is the files in and around a directory. It is safe for concurrent use.
type Tree struct {
	dir     string
	store   string // the StateDir in dir
	outputs Matcher
	outlets Outlets
	view    atomic.Pointer[View]
	cloned  Memo[[]string]
	pushed  Memo[bool] // by a submodule and its commit

	hashesMu sync.Mutex
	hashes   map[string]hashed // by path
}

// hashed is what a reading of a file has found. It is valid for as long as the file keeps its stamp.
type hashed struct {
	stamp  Stamp
	digest string
	object string // git's name for it, if that was asked
}

// A View answers each question about a Tree once, and repeats that answer from
// then on: a thousand leaves that share inputs cost as much as one.
type View struct {
	tree        *Tree
	directories Memo[[]fs.DirEntry]
	globs       Memo[[]string]
	files       Memo[string]
	lists       Memo[*Listing]
	paths       Memo[[]string]
	sourceFiles Memo[string]
	checkout    func() Checkout
	gitFiles    func() (gitFiles, error)
	survey      func() (survey, error)
	outlets     func() []fs.FileInfo
}

// New returns the tree whose relative paths start at dir, an absolute path.
// The outputs are patterns for the files that gates write into it. If those
// counted while untracked, every run would change the tree for the next.
func New(dir string, outputs ...string) *Tree {
	t := &Tree{dir: dir, store: filepath.Join(dir, StateDir), hashes: map[string]hashed{}}
	t.outputs = t.Matcher(outputs)
	t.Refresh()
	return t
}

// View returns the latest view.
func (t *Tree) View() *View { return t.view.Load() }

// Refresh returns a view that has seen nothing yet, and makes it the latest.
func (t *Tree) Refresh() *View {
	v := &View{tree: t, outlets: sync.OnceValue(func() []fs.FileInfo { return t.outlets.files() })}
	v.checkout = sync.OnceValue(v.readCheckout)
	v.gitFiles, v.survey = sync.OnceValues(v.readGitFiles), sync.OnceValues(v.readSurvey)
	t.view.Store(v)
	return v
}

// Abs returns the file that a slash path of a plan names.
func (t *Tree) Abs(name string) string {
	name = filepath.FromSlash(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(t.dir, name)
}

// Digest returns the digest of the file at an absolute path, followed by "*"
// if the file may be executed.
func (v *View) Digest(file string) (string, error) {
	return v.files.Get(file, func() (string, error) { return v.tree.digest(file) })
}

func (t *Tree) digest(file string) (string, error) {
	stamp, err := StampOf(file)
	if err != nil {
		if target, linkErr := os.Readlink(file); linkErr == nil {
			return Sum([]byte("link to " + target)), nil
		}
		return "", err
	}
	h, err := t.hash(file, stamp, nil)
	return h.digest, err
}

// hash reads a file, unless it has already done so at this stamp. With an entry, the same reading gives git's name.
func (t *Tree) hash(file string, stamp Stamp, e *entry) (h hashed, err error) {
	t.hashesMu.Lock()
	known, ok := t.hashes[file]
	t.hashesMu.Unlock()
	if ok && known.stamp == stamp && (e == nil || known.object != "") {
		return known, nil
	}
	began := time.Now()
	f, err := disk.Open(file)
	if err != nil {
		return hashed{}, err
	}
	defer f.Close() //nolint:errcheck // only read
	sum := sha256.New()
	if e == nil {
		err = feed(sum, f)
	} else {
		h.object, err = objectName(*e, stamp.size, io.TeeReader(f, sum))
	}
	if err != nil {
		return hashed{}, err
	}
	h.stamp, h.digest = stamp, spell(sum)
	if stamp.executable {
		h.digest += "*"
	}
	// A file changed within the same tick of the file system's clock keeps its
	// stamp, so only an older stamp can be trusted. The coarsest tick is FAT's.
	if began.Sub(time.Unix(0, stamp.changed)) > 2*time.Second {
		t.hashesMu.Lock()
		defer t.hashesMu.Unlock()
		t.hashes[file] = h
	}
	return h, nil
}

// A Stamp tells one state of a file from the next, without reading it.
type Stamp struct {
	size, modified, changed int64
	inode                   uint64
	regular, executable     bool
}

// Executable reports whether the file may be executed.
func (s Stamp) Executable() bool { return s.executable }

// StampOf returns the stamp of a file, or of the one that a link leads to.
func StampOf(file string) (Stamp, error) { return stampOf(file, true) }

// Sum returns the digest of data, as "sha256:" and 64 hex digits.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

type readBuffer [32 << 10]byte

var buffers = sync.Pool{New: func() any { return new(readBuffer) }}

// SumFile is Sum for the content of a file.
func SumFile(file string) (string, error) {
	f, err := disk.Open(file)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	h := sha256.New()
	if err := feed(h, f); err != nil {
		return "", err
	}
	return spell(h), nil
}

func spell(sum hash.Hash) string { return "sha256:" + hex.EncodeToString(sum.Sum(nil)) }

func feed(h hash.Hash, content io.Reader) error {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	// With its WriteTo in sight, a file would bring a larger buffer of its own.
	_, err := io.CopyBuffer(h, struct{ io.Reader }{content}, buffer[:])
	return err
}

// A Memo computes the value of each key once, however many ask at a time.
type Memo[V any] struct {
	mu     sync.Mutex
	values map[string]func() (V, error)
}

// Get returns the value of key, which the first caller computes.
func (m *Memo[V]) Get(key string, compute func() (V, error)) (V, error) {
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
