package change

import (
	"cmp"
	"hash/maphash"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// A Ledger knows what the checks of one process want of each file, by whatever name they reach it.
// Without it, two that share a file would overwrite each other, and both pass. The zero Ledger is
// ready for use by many goroutines.
type Ledger struct {
	dirs  sync.Map // from a directory to its identity
	real  sync.Map // from the identity of a directory to its name as the system spells it
	files sync.Map // from an identity to its *account
}

// An account is a file that an update may have to take back.
type account struct {
	identity string

	mu       sync.Mutex
	first    *Wish
	written  bool
	original []byte // before the first write
	dispute  error
}

// A Wish is the content that one check wants a whole file to have.
type Wish struct {
	By   string // as a message calls the check
	Path string // as the check names the file
	hash uint64
}

var seed = maphash.MakeSeed()

// mostLinks ends a loop of links, which whoever reads the file reports.
const mostLinks = 40

// Identity returns the same for all absolute paths that lead to one file, which need not exist.
func (l *Ledger) Identity(path string) string { return l.follow(path, mostLinks) }

// follow only reads links. EvalSymlinks would make each directory above an input of go test's cache.
func (l *Ledger) follow(path string, links int) string {
	dir := filepath.Dir(path)
	if dir == path || links == 0 {
		return path
	}
	above, isKnown := l.dirs.Load(dir)
	if !isKnown {
		above = l.follow(dir, links)
		l.dirs.Store(dir, above)
	}
	path = filepath.Join(above.(string), filepath.Base(path))
	link, err := os.Readlink(path)
	if err != nil {
		return path
	}
	// A .. after a name starts from where that leads, which the text does not tell.
	if climbsBack := strings.Contains(strings.TrimLeft(filepath.ToSlash(link), "./"), "/.."); climbsBack {
		resolved, _ := safefile.Resolve(path) // whoever reads the file reports an error
		return cmp.Or(resolved, path)
	}
	return l.follow(filepath.Clean(disk.From(above.(string), link)), links-1)
}

// lock returns a file's account, which the caller must unlock.
func (l *Ledger) lock(path string) *account {
	identity := l.Identity(path)
	entered, _ := l.files.LoadOrStore(identity, &account{identity: identity})
	a := entered.(*account)
	a.mu.Lock()
	return a
}

// Want enters a wish for a file. It returns the first one if that was for other content, or else nil.
func (l *Ledger) Want(path, content, by string) (rival *Wish) {
	own := &Wish{By: by, Path: path, hash: maphash.String(seed, content)}
	a := l.lock(path)
	defer a.mu.Unlock()
	if a.first == nil {
		a.first = own
	}
	if a.first.hash == own.hash {
		return nil
	}
	return a.first
}

// Apply is the function Apply, unless the file is disputed.
func (l *Ledger) Apply(editor Editor, edits []Edit) error {
	a := l.lock(edits[0].Path)
	defer a.mu.Unlock()
	if a.dispute != nil {
		return a.dispute
	}
	target, err := l.resolve(a.identity)
	if err != nil {
		return err
	}
	before, err := applyTo(target, editor, edits)
	if err == nil && !a.written {
		a.original, a.written = before, true
	}
	return err
}

// resolve is safefile.Resolve for a file that is no link. It walks each directory once.
func (l *Ledger) resolve(identity string) (string, error) {
	dir := filepath.Dir(identity)
	resolved, isKnown := l.real.Load(dir)
	if !isKnown {
		found, err := safefile.Resolve(dir)
		if err != nil {
			return "", err
		}
		resolved, _ = l.real.LoadOrStore(dir, found)
	}
	return filepath.Join(resolved.(string), filepath.Base(identity)), nil
}

// Dispute makes a file what it was before this process, and keeps it so.
func (l *Ledger) Dispute(path string, why error) error {
	a := l.lock(path)
	defer a.mu.Unlock()
	a.dispute = why
	if !a.written {
		return nil
	}
	a.written = false
	now, err := Read(path)
	if err != nil {
		return err
	}
	return Apply(WholeFile{}, []Edit{WholeEdit(path, now, a.original)})
}

// Disputed returns why a file is disputed, or nil.
func (l *Ledger) Disputed(path string) error {
	a := l.lock(path)
	defer a.mu.Unlock()
	return a.dispute
}
