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

	"golang.org/x/mod/modfile"

	"github.com/trigate/trigate/internal/mutate"
)

// An index tells which files, directories and packages the repository's Go code mentions, with the
// change or without it: only the old code may name a file that is deleted or renamed.
// Its directories are slash paths from the top.
type index struct {
	inCode    map[string]bool
	inTests   map[string]map[string]bool // by each directory that has tests now
	embedded  []string                   // patterns from the top
	modules   map[string]string          // the path of each, by its directory
	importers map[string][]string        // the files that import each package, by its import path
	asserts   map[string]bool            // the directories whose code, tests aside, imports testing
	hasCode   map[string]bool            // the directories with Go files that are no tests
}

var (
	embedLine   = regexp.MustCompile(`(?m)^\s*//go:embed (.*)`)
	importBlock = regexp.MustCompile(`(?m)^import (\([^)]*\)|.*)`) // whose paths are not those of files
	helperName  = regexp.MustCompile(`^(test|mock|fake|fixture)|(test|testing|testutils?|mocks?|fakes?)$`)
)

func (c *Change) readIndex(ctx context.Context) (*index, error) {
	listed, err := mutate.Git(ctx, c.Top,
		"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.go", "*go.mod")
	x := &index{
		inCode: map[string]bool{}, inTests: map[string]map[string]bool{},
		modules: map[string]string{}, importers: map[string][]string{}, asserts: map[string]bool{},
		hasCode: map[string]bool{},
	}
	for name := range strings.SplitSeq(listed, "\x00") {
		text, err := os.ReadFile(filepath.Join(c.Top, name))
		if err != nil || testdata.MatchString(name) {
			continue
		}
		dir := path.Dir(name)
		if isGoTest(name) && x.inTests[dir] == nil {
			x.inTests[dir] = map[string]bool{}
		}
		if path.Base(name) == "go.mod" {
			x.modules[dir] = modfile.ModulePath(text)
		}
		x.add(name, text)
	}
	for _, f := range c.Files {
		if !f.Old.Absent && !testdata.MatchString(f.Name) {
			x.add(f.Name, f.Old.Content)
		}
	}
	return x, err
}

func isGoTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// add notes what a version of a file mentions.
func (x *index) add(name string, text []byte) {
	dir, words := path.Dir(name), x.inCode
	if isGoTest(name) {
		words = x.inTests[dir]
	}
	if path.Ext(name) != ".go" || words == nil {
		return
	}
	x.hasCode[dir] = x.hasCode[dir] || !isGoTest(name)
	tree, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly) // as far as it parses
	for _, spec := range tree.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		x.importers[imported] = append(x.importers[imported], name)
		x.asserts[dir] = x.asserts[dir] || imported == "testing" && !isGoTest(name)
	}
	AddPathWords(words, importBlock.ReplaceAll(text, nil))
	for _, line := range embedLine.FindAllSubmatch(text, -1) {
		for pattern := range strings.FieldsSeq(string(line[1])) {
			pattern = strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")
			addWords(words, pattern)
			if !isGoTest(name) {
				x.embedded = append(x.embedded, "./"+path.Join(dir, pattern))
			}
		}
	}
}

// importersOf returns the files that import the package in dir.
func (x *index) importersOf(dir string) []string {
	for root, below := dir, ""; ; root, below = path.Dir(root), path.Join(path.Base(root), below) {
		if module, isRoot := x.modules[root]; isRoot || root == "." {
			return x.importers[path.Join(module, below)]
		}
	}
}

// onlyTestsImport reports whether the package in dir has importers beyond its own tests, and all are for tests.
func (x *index) onlyTestsImport(dir string, isForTests func(file string) bool) bool {
	importers := x.importersOf(dir)
	isElsewhere := func(file string) bool { return path.Dir(file) != dir }
	isCode := func(file string) bool { return !isForTests(file) }
	return slices.ContainsFunc(importers, isElsewhere) && !slices.ContainsFunc(importers, isCode)
}

// isTestHelper reports whether dir is a package that nothing but tests can use.
func (x *index) isTestHelper(dir string) bool {
	return strings.Contains("/"+dir+"/", "/internal/") && x.onlyTestsImport(dir, isGoTest)
}

// seemsTestHelper reports whether dir is a package that serves tests here, though others might import it too.
// A library differs in having tests of its own, and neither a helper's name nor its imports.
func (x *index) seemsTestHelper(dir string) bool {
	return x.servesTests(dir) && (x.looksLikeHelper(dir) || x.inTests[dir] == nil)
}

func (x *index) looksLikeHelper(dir string) bool {
	return x.asserts[dir] || helperName.MatchString(path.Base(dir))
}

// servesTests reports whether only tests and their helpers import the package in dir.
func (x *index) servesTests(dir string) bool {
	return x.onlyTestsImport(dir, func(file string) bool { return isGoTest(file) || x.looksLikeHelper(path.Dir(file)) })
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
