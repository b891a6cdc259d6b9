package tri

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	quoting "github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/tools/txtar" // go-internal's panics at the line "-- --"

	"github.com/trigate/trigate/casefile"
	"github.com/trigate/trigate/internal/engine/runner"
	"github.com/trigate/trigate/internal/lang/literal"
)

// Kept source is a txtar archive of a program and the modules that it loads. Its
// comment has a line "WORD PATH" for each of these; other lines are ignored.
const (
	keptProgram    = "program"
	keptProject    = "project"
	keptModulePath = "module-path"
	keptQuoted     = "unquote" // the file has a line that looks like a marker, so > leads each of its lines
)

// KeepSource returns an archive of a program that t has compiled, and no other.
func (t *Runtime) KeepSource(program *runner.File) ([]byte, error) {
	files := map[string]string{program.Abs: string(program.Source)}
	project := t.project(filepath.Dir(program.Abs))
	t.mu.Lock()
	for path, m := range t.modules {
		if m.file != nil {
			files[path] = m.file.Source.Text
		}
	}
	t.mu.Unlock()
	top := commonFolder(filepath.Dir(program.Abs), append([]string{project}, t.ModulePath...))
	var failure error
	name := func(path string) string {
		rel, err := filepath.Rel(top, path)
		if err != nil || strings.ContainsAny(rel, "\r\n") || rel != strings.TrimSpace(rel) {
			failure = fmt.Errorf("the source cannot be kept under the name %q", path)
		}
		return filepath.ToSlash(rel)
	}
	archive := new(txtar.Archive)
	note := func(word, path string) { archive.Comment = fmt.Appendf(archive.Comment, "%s %s\n", word, name(path)) }
	note(keptProgram, program.Abs)
	if project != "" {
		note(keptProject, project)
	}
	for _, dir := range t.ModulePath {
		note(keptModulePath, dir)
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		data := []byte(strings.TrimSuffix(plainText(files[path]), "\n") + "\n")
		if strings.Contains("\n"+string(data), "\n-- ") { // txtar.NeedsQuote panics at the line "-- --"
			note(keptQuoted, path)
			var err error
			data, err = quoting.Quote(data)
			failure = errors.Join(failure, err)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name(path), Data: data})
	}
	return txtar.Format(archive), failure
}

func plainText(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, literal.BOM), "\r\n", "\n")
}

func commonFolder(top string, dirs []string) string {
	for _, dir := range dirs {
		for dir != "" && dir != top && !inside(dir, top) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	return top
}

// KeptSource returns the program in the archive at path, and a runtime that finds
// its modules there. The archive stands for their directory, and since it is a file,
// nothing on the disk can be taken for one of them.
func KeptSource(path string) (*Runtime, *runner.File, error) {
	top, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	place := func(name string) string { return filepath.Join(top, filepath.Clean("/"+name)) }
	archive := txtar.Parse([]byte(plainText(string(data))))
	t, program, project := &Runtime{Overlay: map[string][]byte{}, projects: map[string]string{}}, new(runner.File), ""
	for _, f := range archive.Files {
		t.Overlay[place(f.Name)] = f.Data
	}
	for line := range strings.Lines(string(archive.Comment)) {
		switch word, name, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case keptProgram:
			program.Abs, program.Path = place(name), filepath.Join(path, name)
		case keptProject:
			project = place(name)
		case keptModulePath:
			t.ModulePath = append(t.ModulePath, place(name))
		case keptQuoted:
			t.Overlay[place(name)], err = quoting.Unquote(t.Overlay[place(name)])
			if err != nil {
				return nil, nil, fmt.Errorf("%s: the kept source is damaged: %s: %w", path, name, err)
			}
		}
	}
	for file := range t.Overlay {
		t.projects[filepath.Dir(file)] = project
	}
	program.Source = t.Overlay[program.Abs]
	if program.Source == nil {
		return nil, nil, fmt.Errorf("%s: the kept source is damaged: no line `%s PATH` names one of its files", path, keptProgram)
	}
	program.Header, err = casefile.Parse(program.Path, program.Source)
	return t, program, err
}
