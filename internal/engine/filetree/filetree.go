// Package filetree reads a directory whole, for the key tree.
//
// Each entry becomes a file of the transcript. What is no plain file has a note
// after its name, behind " // ", or a last slash. No real path has either, so
// an entry is never taken for a file of that name:
//
//	-- file out/notes.txt --
//	-- file out/run // executable --
//	-- file out/key // private --
//	-- file out/shared // mode 666 --
//	-- file out/keys/ // private --
//	-- file out/empty/ --
//	-- file out/latest // link --
//	-- file gone // absent --
package filetree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/trigate/trigate/transcript"
)

// Usual says which modes, beside 644 and 755, are no choice of the program's and get no note.
type Usual struct {
	Private       []string // directories that were made with 700 for it
	GroupWritable bool     // its umask is 002
}

// Read returns the entries at and below name in fsys, which should not follow
// links out of itself. They are named from shown in place of name. It calls
// reserve with the size of each before it reads it, and stops at an error.
func Read(fsys fs.FS, name, shown string, usual Usual, reserve func(size int64) error) ([]transcript.File, error) {
	r := reader{fsys: fsys, usual: usual, reserve: reserve}
	info, err := fs.Lstat(fsys, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		err = r.add(shown, "", "absent")
	case err == nil:
		err = r.read(name, shown, info)
	}
	return r.files, err
}

type reader struct {
	fsys    fs.FS
	usual   Usual
	reserve func(int64) error
	files   []transcript.File
}

func (r *reader) add(name, content string, notes ...string) error {
	if len(notes) > 0 {
		name += " // " + strings.Join(notes, ", ")
	}
	r.files = append(r.files, transcript.File{Name: name, Content: content})
	return r.reserve(int64(len(name))) // which bounds a tree of very many empty files
}

func (r *reader) read(name, shown string, info fs.FileInfo) error {
	switch mode := info.Mode(); {
	case mode.IsDir():
		return r.readDir(name, shown, r.dirNotes(name, mode))
	case mode&fs.ModeSymlink != 0:
		target, err := fs.ReadLink(r.fsys, name)
		if err != nil {
			return err
		}
		if runtime.GOOS == "windows" {
			target = strings.ReplaceAll(target, `\`, "/")
		}
		return r.add(shown, target+"\n", "link")
	case mode&fs.ModeNamedPipe != 0: // reading it would wait for a writer
		return r.add(shown, "", "pipe")
	case mode&fs.ModeSocket != 0:
		return r.add(shown, "", "socket")
	case !mode.IsRegular():
		return r.add(shown, "", "special")
	}
	if err := r.reserve(info.Size()); err != nil {
		return err
	}
	content, err := fs.ReadFile(r.fsys, name)
	if err != nil {
		return err
	}
	return r.add(shown, string(content), r.fileNotes(info.Mode())...)
}

// bits returns a mode as chmod takes it.
func (r *reader) bits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	if r.usual.GroupWritable && (bits == 0o664 || bits == 0o775) {
		bits &^= 0o020
	}
	if mode&fs.ModeSetuid != 0 {
		bits |= 0o4000
	}
	if mode&fs.ModeSetgid != 0 && !mode.IsDir() { // a directory inherits it from the host's
		bits |= 0o2000
	}
	if mode&fs.ModeSticky != 0 {
		bits |= 0o1000
	}
	return bits
}

var namedModes = map[uint32][]string{
	0o644: nil, 0o755: {"executable"}, 0o600: {"private"}, 0o700: {"executable", "private"},
}

func (r *reader) fileNotes(mode fs.FileMode) []string {
	if notes, isNamed := namedModes[r.bits(mode)]; isNamed || runtime.GOOS == "windows" {
		return notes
	}
	return []string{fmt.Sprintf("mode %03o", r.bits(mode))}
}

func (r *reader) dirNotes(name string, mode fs.FileMode) []string {
	usual, bits := uint32(0o755), r.bits(mode)
	if slices.Contains(r.usual.Private, name) {
		usual = 0o700
	}
	switch {
	case bits == usual || runtime.GOOS == "windows":
		return nil
	case bits == 0o700:
		return []string{"private"}
	}
	return []string{fmt.Sprintf("mode %03o", bits)}
}

func (r *reader) readDir(name, shown string, notes []string) error {
	entries, err := fs.ReadDir(r.fsys, name)
	if err != nil {
		return err
	}
	if len(entries) == 0 || notes != nil {
		if err := r.add(shown+"/", "", notes...); err != nil {
			return err
		}
	}
	for _, entry := range entries {
		child := path.Join(name, entry.Name())
		info, err := fs.Lstat(r.fsys, child)
		if err == nil {
			err = r.read(child, path.Join(shown, entry.Name()), info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
