package workspace

import (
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
