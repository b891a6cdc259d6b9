package header

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/lang/literal"
)

// A Place is a path in one of a case's private directories.
type Place struct {
	Root string // "$HOME", "$TMPDIR", or "" for the work directory
	Path string // clean, with slashes, and local
}

// String returns the place as a header and a transcript spell it.
func (p Place) String() string { return path.Join(p.Root, p.Path) }

func parsePlace(text string) (Place, bool) {
	p := Place{Path: text}
	switch first, rest, _ := strings.Cut(text, "/"); first {
	case "$HOME", "$TMPDIR":
		p = Place{first, "./" + rest}
	case "$WORK":
		p.Path = "./" + rest
	}
	// An unknown variable or a glob would be recorded as absent for ever.
	literalPath := !strings.HasPrefix(p.Path, "$") && !strings.HasPrefix(p.Path, "~") && !strings.ContainsAny(p.Path, `*?\`)
	ok := literalPath && filepath.IsLocal(p.Path)
	p.Path = path.Clean(p.Path)
	return p, ok
}

const wantPlace = "a path with / and no glob, inside the work directory, $HOME or $TMPDIR"

func readTree(x *Extra, f *literal.Field) error {
	texts, err := TextsWhere(f, func(text string) bool { _, ok := parsePlace(text); return ok }, wantPlace)
	x.Tree = make([]Place, len(texts))
	for i, text := range texts {
		x.Tree[i], _ = parsePlace(text)
	}
	return err
}

func readDir(x *Extra, f *literal.Field) error {
	text, err := Word(f)
	if err != nil {
		return err
	}
	place, ok := parsePlace(text)
	if !ok {
		return f.Value.Pos.Errorf("`dir`: found %q, want %s", text, wantPlace)
	}
	x.Dir = &place
	return nil
}

// A File is an entry of the key files.
type File struct {
	Name, Content string
	Mode          fs.FileMode
	HasMode       bool
}

func readFiles(x *Extra, f *literal.Field) (err error) {
	keys := []Typed{{"name", "text"}, {"content", "text"}, {"mode", "text"}}
	x.Files, err = Entries(f, keys, func(entry *literal.Value) (File, error) {
		name, content, err := Both(f, entry, "name", "content")
		if err != nil {
			return File{}, err
		}
		if !filepath.IsLocal(name.Text) {
			err = name.Pos.Errorf("`files`: found %q, want a path inside the work directory", name.Text)
		}
		file := File{Name: name.Text, Content: content.Text}
		if mode := entry.Field("mode"); mode != nil {
			bits, parseErr := strconv.ParseUint(mode.Value.Text, 8, 9)
			if parseErr != nil || len(mode.Value.Text) < 3 {
				err = errors.Join(err, mode.Value.Pos.Errorf("`mode`: found %q, want three octal digits, such as \"600\"", mode.Value.Text))
			}
			file.Mode, file.HasMode = fs.FileMode(bits), true
		}
		return file, err
	})
	return err
}
