package gosource

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/sys/disk"
)

// Name is the Format of an edit that Editor applies.
const Name = "go"

// Edit returns the edit that gives the literal a new value.
func (l *Literal) Edit(value string) change.Edit {
	return change.Edit{Path: l.File.Path, Format: Name, Part: l.Name, Old: l.part().Digest(), New: value}
}

func (l *Literal) part() change.Part {
	return change.Part{Text: l.Value, Line: l.Line(), Context: l.context()}
}

// An Editor is the change.Editor of Go tests. A file's parts are only the literals that its
// package hands to Inline, so an edit from elsewhere cannot reach what a test runs.
// It may be used from many goroutines.
type Editor struct {
	Root string // what a relative path starts from

	mu       sync.Mutex
	packages map[string]*Package // by directory; which literals are expectations stays so through edits
}

func (e *Editor) open(path string, content []byte) (*File, error) {
	if content == nil || !strings.HasSuffix(path, TestSuffix) {
		return nil, fmt.Errorf("%s is no Go test that exists", filepath.Base(path))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	path = filepath.Clean(disk.From(e.Root, path))
	dir := filepath.Dir(path)
	if e.packages[dir] == nil {
		p, err := Load(dir)
		if err != nil {
			return nil, err
		}
		if e.packages == nil {
			e.packages = map[string]*Package{}
		}
		e.packages[dir] = p
	}
	f, err := parseFile(token.NewFileSet(), path, content)
	if err != nil {
		return nil, err
	}
	for _, loaded := range e.packages[dir].files {
		if loaded.Path == path {
			f.expected = loaded.expected
		}
	}
	return f, nil
}

// Parts implements change.Editor.
func (e *Editor) Parts(path string, content []byte) (map[string]change.Part, error) {
	f, err := e.open(path, content)
	if err != nil {
		return nil, err
	}
	parts := map[string]change.Part{}
	for name := range f.expected {
		if l := f.literal(name); l != nil {
			parts[name] = l.part()
		}
	}
	return parts, nil
}

// Write implements change.Editor.
func (e *Editor) Write(path string, content []byte, edits []change.Edit) ([]byte, error) {
	f, err := e.open(path, content)
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, edit := range edits {
		if edit.Delete {
			return nil, errors.New("a literal cannot be removed")
		}
		values[edit.Part] = edit.New
	}
	return f.With(values)
}

// A splice replaces the bytes between two offsets.
type splice struct {
	start, end int
	text       string
}

// With returns the file's content with new values for the expectations of these names.
func (f *File) With(values map[string]string) ([]byte, error) {
	var splices []splice
	for _, name := range slices.Sorted(maps.Keys(values)) {
		l := f.literal(name)
		if l == nil || !f.expected[name] {
			return nil, fmt.Errorf("it has no expected text at %q: %w", name, change.ErrStale)
		}
		if values[name] != l.Value {
			splices = append(splices, l.splice(values[name]))
		}
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	firstLine, _, _ := bytes.Cut(f.Content, []byte("\n"))
	lineEnd := "\n"
	if bytes.HasSuffix(firstLine, []byte("\r")) {
		lineEnd = "\r\n"
	}
	var content []byte
	done := 0
	for _, s := range splices {
		content = append(append(content, f.Content[done:s.start]...), strings.ReplaceAll(s.text, "\n", lineEnd)...)
		done = s.end
	}
	content = append(content, f.Content[done:]...)
	// A literal's length moves the comments beside it. A file that was not formatted stays so.
	if f.wasFormatted == nil {
		f.wasFormatted = sync.OnceValue(func() bool { return bytes.Equal(f.Content, f.gofmt(f.Content, lineEnd)) })
	}
	if f.wasFormatted() {
		content = f.gofmt(content, lineEnd)
	}
	return content, f.checkOnly(values, content)
}

// gofmt formats content, and leaves it the file's line ends, byte order mark and last newline.
func (f *File) gofmt(content []byte, lineEnd string) []byte {
	source, hasMark := bytes.CutPrefix(content, []byte("\uFEFF"))
	formatted, err := format.Source(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
	if err != nil {
		return content // checkOnly says what is wrong
	}
	if !bytes.HasSuffix(f.Content, []byte("\n")) {
		formatted = bytes.TrimSuffix(formatted, []byte("\n"))
	}
	if hasMark {
		formatted = append([]byte("\uFEFF"), formatted...)
	}
	return bytes.ReplaceAll(formatted, []byte("\n"), []byte(lineEnd))
}

func (l *Literal) splice(value string) splice {
	f := l.File
	if l.node != nil {
		start, end := f.span(l.node)
		return splice{start, end, l.spell(value)}
	}
	// A field that was left out becomes the row's last.
	field := l.Name[strings.LastIndexByte(l.Name, '.')+1:] + ": " + l.spell(value)
	brace, indent := f.positions.Offset(l.row.Rbrace), f.indentAt(l.row.Rbrace)
	if lineStart := brace - len(indent); f.Content[lineStart-1] == '\n' {
		return splice{lineStart, lineStart, indent + "\t" + field + ",\n"}
	}
	if len(l.row.Elts) == 0 {
		return splice{brace, brace, field + ","}
	}
	_, end := f.span(l.row.Elts[len(l.row.Elts)-1])
	return splice{end, end, ", " + field}
}

// checkOnly reads the new content as the compiler will, and returns an error unless it has
// the new values, and is otherwise the same word for word.
func (f *File) checkOnly(values map[string]string, content []byte) error {
	after, err := parseFile(token.NewFileSet(), f.Path, content)
	if err != nil {
		return fmt.Errorf("it would no longer parse: %w", err)
	}
	after.expected = f.expected
	for name := range f.expected {
		was, now := f.literal(name), after.literal(name)
		if was == nil {
			continue
		}
		want, isNew := values[name]
		if !isNew {
			want = was.Value
		}
		if now == nil || now.Value != want {
			return fmt.Errorf("the text on line %d would not be what is expected", was.Line())
		}
	}
	if after.skeleton(0, len(content)) != f.skeleton(0, len(f.Content)) {
		return errors.New("more than its expected text would change")
	}
	return nil
}
