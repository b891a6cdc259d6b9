// Package tree looks at the files that a gate rests on: which ones a pattern
// names, what they contain, and what git says of them. It changes none of them.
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
	hashes  sync.Map // path to hashed
	objects sync.Map // path to hashed, with git's hash
	cloned  Memo[[]string]
}

// hashed is a digest that is valid for as long as the file keeps its stamp.
type hashed struct {
	stamp  Stamp
	digest string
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
	t := &Tree{dir: dir, store: filepath.Join(dir, StateDir)}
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
	return filepath.Clean(disk.From(t.dir, filepath.FromSlash(name)))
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
	return t.digestAt(file, stamp)
}

func (t *Tree) digestAt(file string, stamp Stamp) (string, error) {
	return remember(&t.hashes, file, stamp, func() (string, error) {
		digest, err := SumFile(file)
		if stamp.executable {
			digest += "*"
		}
		return digest, err
	})
}

// remember calls read only if hashes has no digest of the file for this stamp.
func remember(hashes *sync.Map, file string, stamp Stamp, read func() (string, error)) (string, error) {
	now := time.Now()
	known, _ := hashes.Load(file)
	if h, ok := known.(hashed); ok && h.stamp == stamp {
		return h.digest, nil
	}
	digest, err := read()
	// A file changed within the same tick of the file system's clock keeps its
	// stamp, so only an older stamp can be trusted. The coarsest tick is FAT's.
	if err == nil && now.Sub(time.Unix(0, stamp.changed)) > 2*time.Second {
		hashes.Store(file, hashed{stamp, digest})
	}
	return digest, err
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
	return "sha256:" + hex.EncodeToString(h.Sum(nil)), nil
}

func feed(hash io.Writer, content io.Reader) error {
	buffer := buffers.Get().(*readBuffer)
	defer buffers.Put(buffer)
	// With its WriteTo in sight, a file would bring a larger buffer of its own.
	_, err := io.CopyBuffer(hash, struct{ io.Reader }{content}, buffer[:])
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
