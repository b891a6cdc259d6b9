package revert

import (
	"context"
	"go/parser"
	"go/scanner"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// A Role is what a file is to a change.
type Role int

// The roles.
const (
	Source Role = iota // is put back
	Prose              // is put back, but asks for no test
	Test               // stays: a test, a case, an expectation, or what one reads
)

var (
	testFile    = regexp.MustCompile(`_test\.(go|tri)$|(^|/)_test/|\.(expected|golden|tape|txtar|snap)$`)
	triModule   = regexp.MustCompile(`(^|/)a/.*\.tri$`)
	testdata    = regexp.MustCompile(`(^|/)testdata/`)
	builtFile   = regexp.MustCompile(`\.(go|tri)$|(^|/)(go\.(mod|sum|work|work\.sum)$|vendor/)`)
	testWord    = regexp.MustCompile(`(?i)(^|[/._-])(tests?|testcases|fixtures?|goldens?|expected|snapshots?)([/._-]|$)`)
	consoleCase = regexp.MustCompile("(?m)^[ >]*(```+|~~~+) *console")
	programFile = regexp.MustCompile(`\.(sh|bash|py|rb|pl|js|mjs|ts|lua|awk|jq|c|cc|cpp|h|s|S|rs|java)$`)
	proseFile   = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc|png|jpe?g|gif|svg)$|(^|/)\.|^docs?/|` +
		`(^|/)(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|codeowners)(\.txt)?$`)
)

// classify gives each file its role.
func (c *Change) classify(ctx context.Context, keep []string) (err error) {
	c.index, err = readIndex(ctx, c.Top)
	if err != nil {
		return err
	}
	transcripts := c.transcripts()
	current, _ := os.Getwd()
	current, _ = filepath.EvalSymlinks(current)
	for _, f := range c.Files {
		typed, _ := filepath.Rel(current, f.Old.Path)
		isKept := slices.ContainsFunc(keep, func(glob string) bool { return mutate.MatchGlob(glob, typed) })
		// Outside testdata, a Go file beside a transcript is more likely what made it than a case.
		isCase := transcripts[stem(f.Old.Path)] && path.Ext(f.Name) != ".go"
		f.Role = Test
		if !isKept && !isCase {
			f.Role = c.roleOf(f)
		}
	}
	return nil
}

// roleOf must err towards Test: a test that fails for want of its own input would seem to prove the change.
func (c *Change) roleOf(f *File) Role {
	name := f.Name
	// 1. What Go and trigate take for a test is one. A project's modules may lie in testdata.
	// So is a package that only serves tests, which would fail with its old version.
	if path.Ext(name) == ".go" && c.index.isTestHelper(path.Dir(name)) {
		return Test
	}
	if testFile.MatchString(name) || testdata.MatchString(name) && !triModule.MatchString(name) {
		return Test
	}
	// 2. What is compiled in is source, whatever it is called.
	if builtFile.MatchString(name) || c.index.embeds(name) {
		return Source
	}
	// 3. Other files go by their names, and Markdown by its console cases.
	content, _ := os.ReadFile(f.Old.Path)
	if testWord.MatchString(name) || path.Ext(name) == ".md" && consoleCase.Match(content) {
		return Test
	}
	// 4. What only tests name is their input, unless it is a program that they were running before.
	isProgram := programFile.MatchString(name) || f.Old.Mode&0o100 != 0 || strings.HasPrefix(string(content), "#!")
	if c.index.onlyTestsName(f) && (f.Old.Absent || !isProgram) {
		return Test
	}
	if proseFile.MatchString(name) && !isProgram {
		return Prose
	}
	return Source
}

// stem returns a path without its extension, and without the variant of a transcript.
func stem(name string) string {
	bare, isTranscript := strings.CutSuffix(name, ".expected")
	if !isTranscript {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	if at := strings.LastIndexAny(bare, `@/\`); at >= 0 && bare[at] == '@' {
		return bare[:at]
	}
	return bare
}

// transcripts returns the stems of those that lie beside a changed file, or once did.
func (c *Change) transcripts() map[string]bool {
	stems, listed := map[string]bool{}, map[string]bool{}
	for _, f := range c.Files {
		paths := []string{f.Old.Path}
		if dir := filepath.Dir(f.Old.Path); !listed[dir] {
			listed[dir] = true
			entries, _ := os.ReadDir(dir) // it may be gone
			for _, entry := range entries {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		for _, path := range paths {
			if strings.HasSuffix(path, ".expected") {
				stems[stem(path)] = true
			}
		}
	}
	return stems
}

// An index tells which names of files and directories the repository's Go code mentions.
type index struct {
	inCode    map[string]bool
	inTests   map[string]map[string]bool // by the slash path of a directory with tests
	embedded  []string                   // patterns from the top
	importers map[string][]string        // the files that import each internal package, by its internalPart
}

var (
	embedLine   = regexp.MustCompile(`(?m)^\s*//go:embed (.*)`)
	importBlock = regexp.MustCompile(`(?m)^import (\([^)]*\)|.*)`) // whose paths are not those of files
)

func readIndex(ctx context.Context, top string) (*index, error) {
	listed, err := mutate.Git(ctx, top, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.go")
	x := &index{inCode: map[string]bool{}, inTests: map[string]map[string]bool{}}
	x.importers = map[string][]string{}
	for name := range strings.SplitSeq(listed, "\x00") {
		text, err := os.ReadFile(filepath.Join(top, name))
		if err != nil || testdata.MatchString(name) {
			continue
		}
		dir, isTest := path.Dir(name), strings.HasSuffix(name, "_test.go")
		words := x.inCode
		if isTest {
			if x.inTests[dir] == nil {
				x.inTests[dir] = map[string]bool{}
			}
			words = x.inTests[dir]
		}
		x.addImports(name, text)
		AddPathWords(words, importBlock.ReplaceAll(text, nil))
		for _, line := range embedLine.FindAllSubmatch(text, -1) {
			for pattern := range strings.FieldsSeq(string(line[1])) {
				pattern = strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")
				addWords(words, pattern)
				if !isTest {
					x.embedded = append(x.embedded, "./"+path.Join(dir, pattern))
				}
			}
		}
	}
	return x, err
}

func (x *index) addImports(name string, source []byte) {
	tree, _ := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly) // as far as it parses
	for _, spec := range tree.Imports {
		if part := internalPart(strings.Trim(spec.Path.Value, "\"`")); part != "" {
			x.importers[part] = append(x.importers[part], name)
		}
	}
}

// internalPart returns what an internal package's directory and import path both end in, else "".
func internalPart(slashPath string) string {
	whole := "/" + slashPath + "/"
	if at := strings.LastIndex(whole, "/internal/"); at >= 0 {
		return whole[at:]
	}
	return ""
}

// isTestHelper reports whether dir is an internal package that only tests import, some of them another package's.
func (x *index) isTestHelper(dir string) bool {
	importers := x.importers[internalPart(dir)]
	isCode := func(name string) bool { return !strings.HasSuffix(name, "_test.go") }
	isElsewhere := func(name string) bool { return path.Dir(name) != dir }
	return slices.ContainsFunc(importers, isElsewhere) && !slices.ContainsFunc(importers, isCode)
}

// AddPathWords adds the parts of each string in Go source that could be a path.
func AddPathWords(words map[string]bool, source []byte) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.STRING && !strings.Contains(text, "\n") {
			addWords(words, strings.Trim(text, "\"`"))
		}
	}
}

func addWords(words map[string]bool, name string) {
	for word := range strings.SplitSeq(name, "/") {
		words[word] = true
	}
}

func (x *index) embeds(name string) bool {
	return slices.ContainsFunc(x.embedded, func(pattern string) bool { return mutate.MatchGlob(pattern, name) })
}

// onlyTestsName reports whether tests name a file, its directory or its kind, and no other code does.
func (x *index) onlyTestsName(f *File) bool {
	base := path.Base(f.Name)
	// Code that has a file's name may be given it by a test: a new one, or one in a directory that only tests name.
	codeHasFile := x.inCode[base] && !f.Old.Absent
	// A directory's name may be in code by chance, so it does not outweigh the file's own, nor speak for a new file.
	codeHasDir := x.inCode[path.Base(path.Dir(f.Name))] && strings.Contains(f.Name, "/") && !f.Old.Absent
	for dir, words := range x.inTests {
		testsHaveDir := strings.Contains(f.Name, "/") && words[path.Base(path.Dir(f.Name))]
		if codeHasFile && (codeHasDir || !testsHaveDir) {
			continue
		}
		if words[base] || !codeHasDir && x.testsName(dir, f.Name) {
			return true
		}
	}
	return false
}

// testsName reports whether the tests of dir have the name of a file, or a word of the way to it.
func (x *index) testsName(dir, name string) bool {
	words := x.inTests[dir]
	if words[path.Base(name)] {
		return true
	}
	way, err := filepath.Rel(dir, name)
	way = filepath.ToSlash(way)
	if err != nil || strings.HasPrefix(way, "../") && !words[".."] {
		return false
	}
	if first, _, isFurther := strings.Cut(strings.ReplaceAll(way, "../", ""), "/"); isFurther {
		return words[first]
	}
	return path.Ext(name) != "" && words["*"+path.Ext(name)]
}

// Readers returns the directories of the Go tests that may read f: the nearest at or
// above it, and those that name it.
func (c *Change) Readers(f *File) (dirs []string) {
	for dir := f.Name; dir != "."; {
		dir = path.Dir(dir)
		if c.index.inTests[dir] != nil {
			dirs = append(dirs, filepath.Join(c.Top, dir))
			break
		}
	}
	for dir := range c.index.inTests {
		if c.index.testsName(dir, f.Name) {
			dirs = append(dirs, filepath.Join(c.Top, dir))
		}
	}
	return dirs
}
