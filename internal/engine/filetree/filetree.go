// Package filetree reads a directory whole, for the key tree.
//
// Each entry becomes a file of the transcript. What is no plain file has a note
// after its name, behind " // ", or a last slash. No real path has either, so
// an entry is never taken for a file of that name:
//
//	-- file out/notes.txt --
//	-- file out/run // executable --
//	-- file out/key // private --
//	-- file out/empty/ --
//	-- file out/latest // link --
//	-- file gone // absent --
package filetree

import (
	"errors"
	"io/fs"
	"path"
	"runtime"
	"strings"
	"syscall"

	"github.com/trigate/trigate/transcript"
)

// Read returns the entries at and below name in fsys, which should not follow
// links out of itself. They are named from shown in place of name. It calls
// reserve with the size of each before it reads it, and stops at an error.
func Read(fsys fs.FS, name, shown string, reserve func(size int64) error) ([]transcript.File, error) {
	r := reader{fsys: fsys, reserve: reserve}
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
		return r.readDir(name, shown)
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
	return r.add(shown, string(content), modeNotes(info.Mode())...)
}

// modeNotes has only what a program decides; the other bits vary with the umask.
func modeNotes(mode fs.FileMode) (notes []string) {
	if mode&0o100 != 0 {
		notes = append(notes, "executable")
	}
	if mode&0o077 == 0 {
		notes = append(notes, "private")
	}
	return notes
}

func (r *reader) readDir(name, shown string) error {
	entries, err := fs.ReadDir(r.fsys, name)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		return r.add(shown+"/", "")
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
