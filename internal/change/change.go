// Package change is the one way in which an expectation is rewritten. An Edit is
// data: -update applies it at once, and a failing run saves it as a pending change
// for tri review to apply.
package change

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/trigate/trigate/internal/change/safefile"
	"github.com/trigate/trigate/internal/sys/disk"
)

// An Edit replaces one part of a file, such as one case's block of a transcript.
type Edit struct {
	Path   string // absolute
	Format string // names the Editor that can apply it
	Part   string // the part's name; "" if the file has only one
	Old    string // the Digest of the part when the case ran; "" if there was none
	New    string // what the part is to say, in a form that the Editor defines
	Delete bool   // the part is to go, and New is empty

	// The rest matters only to a pending change.
	Case        string   // the case's name, as reports give it
	Sources     []Source // the other files that the result was made from
	Inputs      []Input  // and what the case read, or has its keys from
	FlipsStatus bool     // a status goes from zero to another, or back
}

// A Source is a file as it was when a case ran. An Edit that lists a file several times
// fits each of those states.
type Source struct {
	Path   string // absolute
	Digest string // from SourceDigest
}

// SourceDigest identifies a case file, in whichever way a checkout has saved it.
func SourceDigest(content []byte) string {
	content = bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	sum := sha256.Sum256(bytes.TrimSuffix(content, []byte("\n")))
	return hex.EncodeToString(sum[:])
}

// A Part is one expectation, as a file has it now.
type Part struct {
	Text string // as a diff shows it, the same whatever the file's line ends are
	Line int    // where it starts
	// Exact is the part as an Edit's New would have it, if Text only describes some of it.
	Exact string
	// Context is what else in the file the part was recorded for, such as a header.
	// An edit is stale once that has changed.
	Context string
}

// AsNew returns the New of an Edit that would leave p as it is.
func (p Part) AsNew() string { return cmp.Or(p.Exact, p.Text) }

// Digest returns what an Edit of p has as its Old.
func (p Part) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s%s", len(p.Text), p.Text, p.Context))
	return hex.EncodeToString(sum[:])
}

// An Editor knows one format. For a file that does not exist, content is nil.
type Editor interface {
	// Parts returns the file's parts by name.
	Parts(path string, content []byte) (map[string]Part, error)
	// Write returns the file with the edits made, or nil if nothing is left of it.
	// An edit may come from an untrusted place, so whatever its New says, Write
	// must change nothing but the expectation of that part.
	Write(path string, content []byte, edits []Edit) ([]byte, error)
}

// ErrStale is the error of an edit whose part has changed since the case ran.
var ErrStale = errors.New("it was edited after the case ran; run the case again")

// swept has the directories from which this process has cleared abandoned drafts.
var swept sync.Map

// Apply makes edits, which are all of one file, to that file as it is now. It
// makes all or none, and loses nothing that others write at the same time.
func Apply(editor Editor, edits []Edit) error {
	// A link stays, and the file that it leads to is replaced.
	target, err := safefile.Resolve(edits[0].Path)
	if err != nil {
		return err
	}
	_, err = applyTo(target, editor, edits)
	return err
}

// applyTo is Apply, given the file by a path without links. It returns what the file contained.
func applyTo(target string, editor Editor, edits []Edit) (before []byte, err error) {
	dir := filepath.Dir(target)
	unlock, err := safefile.Lock(target)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if _, done := swept.LoadOrStore(dir, true); !done {
		safefile.Sweep(dir)
	}

	before, err = Read(target)
	if err != nil {
		return nil, err
	}
	after, err := editor.Write(edits[0].Path, before, edits)
	if err != nil {
		return nil, err
	}
	if err := checkFresh(editor, edits, before, after); err != nil {
		return nil, err
	}
	if after == nil {
		return before, safefile.Remove(target)
	}
	return before, safefile.Write(target, bytes.NewReader(after))
}

// checkFresh refuses to overwrite a part that has changed since its case ran. One
// that another run has already given the same text is no conflict.
func checkFresh(editor Editor, edits []Edit, before, after []byte) error {
	old, err := editor.Parts(edits[0].Path, before)
	if err != nil {
		return err
	}
	edited := sync.OnceValues(func() (map[string]Part, error) { return editor.Parts(edits[0].Path, after) })
	for _, e := range edits {
		if e.Fits(old) {
			continue
		}
		parts, err := edited()
		if err != nil {
			return err
		}
		if digestOf(parts, e.Part) != digestOf(old, e.Part) {
			return ErrStale
		}
	}
	return nil
}

// Fits reports whether e's part is still as it was when the case ran.
func (e *Edit) Fits(parts map[string]Part) bool { return digestOf(parts, e.Part) == e.Old }

func digestOf(parts map[string]Part, name string) string {
	if part, ok := parts[name]; ok {
		return part.Digest()
	}
	return ""
}

// Read returns a file's content as an Editor takes it: nil only if it does not exist.
func Read(path string) ([]byte, error) {
	content, err := disk.Read(path, path, disk.NoLimit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}
