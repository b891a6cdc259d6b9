package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// A linker keeps each link among a case's inputs a link, if its target is copied
// too. Any other would lead nowhere, and is copied as what it leads to.
type linker struct {
	root   *os.Root
	copied map[string]bool // by slash path, without a directory's last slash
	kept   []string
}

// keep makes the link to, if the input of that name is one to keep.
func (l *linker) keep(name, to string) bool {
	name = strings.TrimSuffix(name, "/")
	link, err := l.root.Readlink(name)
	if err != nil {
		return false
	}
	target := path.Join(path.Dir(name), filepath.ToSlash(link))
	if !l.copied[target] || !l.sameFile(name, target) {
		return false
	}
	// Windows may refuse this account a link, and then gets the copy.
	if os.MkdirAll(filepath.Dir(to), 0o777) != nil || os.Symlink(link, to) != nil {
		return false
	}
	l.kept = append(l.kept, name)
	return true
}

// cannotFollow reports whether an input is a link that has nothing to copy in its place, as it leads
// nowhere or to a directory above itself. Fixtures for tools that walk trees have both.
func (l *linker) cannotFollow(name string) bool {
	if !isLink(l.root.FS(), name) {
		return false
	}
	_, err := os.Stat(filepath.Join(l.root.Name(), name)) // the root does not say whether one that leads out is dead
	return err != nil || leadsUp(l.root.FS(), name)
}

// copy makes to a link with the same target.
func (l *linker) copy(name, to string) error {
	link, err := l.root.Readlink(name)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	l.kept = append(l.kept, name)
	return os.Symlink(link, to)
}

func isLink(fsys fs.FS, name string) bool {
	info, err := fs.Lstat(fsys, name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

func leadsUp(fsys fs.FS, link string) bool {
	target, err := fs.Stat(fsys, link)
	for dir := link; err == nil && dir != "."; {
		dir = path.Dir(dir)
		if above, err := fs.Stat(fsys, dir); err == nil && os.SameFile(above, target) {
			return true
		}
	}
	return false
}

// sameFile is false where a directory above a link is itself one, so that .. in it
// means another place than it seems to.
func (l *linker) sameFile(a, b string) bool {
	infoA, errA := l.root.Stat(a)
	infoB, errB := l.root.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// covers reports whether an input is a link that was kept, or is reached through one.
func (l *linker) covers(name string) bool {
	for _, link := range l.kept {
		if name == link || strings.HasPrefix(name, link+"/") {
			return true
		}
	}
	return false
}
