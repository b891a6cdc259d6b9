package keys

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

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
	hasVariable := strings.HasPrefix(p.Path, "$") || strings.HasPrefix(p.Path, "~")
	ok := !hasVariable && !strings.ContainsAny(p.Path, `*?\`) && filepath.IsLocal(p.Path)
	p.Path = path.Clean(p.Path)
	return p, ok
}

const wantPlace = "a path with / and no glob, inside the work directory, $HOME or $TMPDIR"

func readTree(f *literal.Field) ([]Place, error) {
	texts, err := textsWhere(f, func(text string) bool { _, ok := parsePlace(text); return ok }, wantPlace)
	places := make([]Place, len(texts))
	for i, text := range texts {
		places[i], _ = parsePlace(text)
	}
	return places, err
}

func readDir(f *literal.Field) (*Place, error) {
	text, err := readWord(f)
	if err != nil {
		return nil, err
	}
	place, ok := parsePlace(text)
	if !ok {
		return nil, f.Value.Pos.Errorf("`dir`: found %q, want %s", text, wantPlace)
	}
	return &place, nil
}

func readInputs(f *literal.Field) ([]string, error) {
	return textsWhere(f, isRelativeGlob, "a relative path or glob")
}

func readOutputs(f *literal.Field) ([]string, error) {
	isLocal := func(glob string) bool { return isRelativeGlob(glob) && filepath.IsLocal(glob) }
	return textsWhere(f, isLocal, "a path or glob inside the work directory")
}

func isRelativeGlob(glob string) bool {
	return glob != "" && !strings.HasPrefix(glob, "/") && !filepath.IsAbs(glob) && doublestar.ValidatePattern(glob)
}

// A WorkFile is a file that the header spells out.
type WorkFile struct {
	Name, Content string
	Mode          fs.FileMode
	HasMode       bool
}

func readFiles(f *literal.Field) ([]WorkFile, error) {
	return readEntries(f, []typed{{"name", "text"}, {"content", "text"}, {"mode", "text"}}, workFile)
}

func workFile(entry *literal.Value) (file WorkFile, err error) {
	name, content := entry.Field("name"), entry.Field("content")
	if name == nil || content == nil {
		return file, entry.Pos.Errorf("an entry of `files` needs both `name` and `content`")
	}
	file = WorkFile{Name: name.Value.Text, Content: content.Value.Text}
	if !filepath.IsLocal(file.Name) {
		err = name.Value.Pos.Errorf("`files`: found %q, want a path inside the work directory", file.Name)
	}
	if mode := entry.Field("mode"); mode != nil {
		digits := &mode.Value
		bits, parseErr := strconv.ParseUint(digits.Text, 8, 9)
		if parseErr != nil || len(digits.Text) < 3 {
			const want = `three octal digits, such as "600"`
			err = errors.Join(err, digits.Pos.Errorf("`mode`: found %q, want %s", digits.Text, want))
		}
		file.Mode, file.HasMode = fs.FileMode(bits), true
	}
	return file, err
}
