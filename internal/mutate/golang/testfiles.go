package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/mutate/revert"
)

// testFiles are the texts of one package's test files, by path.
type testFiles map[string]string

// A declaration is a top-level one of a test file.
type declaration struct {
	path       string
	line       int
	start, end int      // with its comment
	names      []string // that it declares; a method counts as a part of its type
	node       ast.Node
	text       string
}

// declarations returns those that can be parsed, each import by itself.
func (files testFiles) declarations() (all []declaration) {
	for path, text := range files {
		set := token.NewFileSet()
		tree, _ := parser.ParseFile(set, path, text, parser.ParseComments|parser.SkipObjectResolution)
		add := func(n ast.Node, doc *ast.CommentGroup, names ...string) {
			first := set.PositionFor(n.Pos(), false)
			d := declaration{path: path, line: first.Line, start: first.Offset, names: names, node: n}
			d.end = max(d.start, set.PositionFor(n.End(), false).Offset)
			if doc != nil {
				d.start = set.PositionFor(doc.Pos(), false).Offset
			}
			d.text = text[d.start:d.end]
			all = append(all, d)
		}
		for _, spec := range tree.Imports {
			add(spec, nil)
		}
		for _, decl := range tree.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				owner, _, _ := strings.Cut(functionName(fn), ".")
				add(fn, fn.Doc, owner)
			} else if group, ok := decl.(*ast.GenDecl); ok && group.Tok != token.IMPORT {
				add(group, group.Doc, declaredBy(group)...)
			}
		}
	}
	slices.SortFunc(all, func(a, b declaration) int {
		if a.path != b.path {
			return strings.Compare(a.path, b.path)
		}
		return a.start - b.start
	})
	return all
}

func declaredBy(group *ast.GenDecl) (names []string) {
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

var (
	testName      = regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`)
	outputComment = regexp.MustCompile(`(?i)//\s*(unordered )?output:`)
)

// isTest reports whether go test runs d.
func (d *declaration) isTest() bool {
	fn, ok := d.node.(*ast.FuncDecl)
	if !ok || fn.Recv != nil || fn.Name.Name == "TestMain" || !testName.MatchString(fn.Name.Name) {
		return false
	}
	return !strings.HasPrefix(fn.Name.Name, "Example") || outputComment.MatchString(d.text)
}

// isSetUp reports whether d runs code before the tests, as does a variable whose value is a call's.
func (d *declaration) isSetUp() bool {
	group, ok := d.node.(*ast.GenDecl)
	if !ok || group.Tok != token.VAR {
		return slices.Contains(d.names, "init") || slices.Contains(d.names, "TestMain")
	}
	calls := false
	ast.Inspect(group, func(n ast.Node) bool {
		call, ok := n.(*ast.CallExpr)
		isConversion := ok && is[*ast.StarExpr](ast.Unparen(call.Fun)) // as in var _ I = (*T)(nil)
		calls = calls || ok && !isConversion
		return !is[*ast.FuncLit](n) // whose body runs only if it is called
	})
	return calls
}

// meaning returns d without its layout, and without comments, unless they are an example's output.
func (d *declaration) meaning() string {
	var mode scanner.Mode
	if outputComment.MatchString(d.text) {
		mode = scanner.ScanComments
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(d.text)), []byte(d.text), nil, mode)
	var b strings.Builder
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind != token.SEMICOLON && kind != token.COMMA {
			fmt.Fprintln(&b, kind, text)
		}
	}
	return b.String()
}

// meanings returns those of the declarations of each name, in an order that no move changes.
func meanings(all []declaration) map[string][]string {
	byName := map[string][]string{}
	for _, d := range all {
		for _, name := range d.names {
			byName[name] = append(byName[name], d.meaning())
			slices.Sort(byName[name])
		}
	}
	return byName
}

// candidates returns every test of files. One is edited if it differs from old, or a
// declaration does that it mentions, however indirectly. It also reports whether
// something differs that runs before any test.
func (files testFiles) candidates(old testFiles, data []*revert.File) (tests []revert.Candidate, setUpDiffers bool) {
	all := files.declarations()
	now, before := meanings(all), meanings(old.declarations())
	byName := map[string][]*declaration{}
	for i, d := range all {
		for _, name := range d.names {
			byName[name] = append(byName[name], &all[i])
		}
	}
	inspect := func(roots ...string) (edited, reads bool) {
		words, seen := map[string]bool{}, map[string]bool{}
		for queue := roots; len(queue) > 0; queue = queue[1:] {
			name := queue[0]
			if seen[name] {
				continue
			}
			seen[name], edited = true, edited || len(now[name]) > 0 && !slices.Equal(now[name], before[name])
			for _, d := range byName[name] {
				revert.AddPathWords(words, []byte(d.text))
				queue = append(queue, mentionedIn(d.node)...)
			}
		}
		return edited, slices.ContainsFunc(data, func(f *revert.File) bool { return words[filepath.Base(f.Name)] })
	}
	for _, d := range all {
		if d.isTest() {
			test := revert.Candidate{Name: d.names[0], File: d.path, Line: d.line}
			test.Edited, test.Reads = inspect(test.Name)
			tests = append(tests, test)
		}
	}
	setUpDiffers, _ = inspect("init", "TestMain", "_")
	return tests, setUpDiffers
}

func mentionedIn(n ast.Node) (names []string) {
	for each := range ast.Preorder(n) {
		if name, ok := each.(*ast.Ident); ok && name.Name != "_" {
			names = append(names, name.Name)
		}
	}
	return names
}

var compilerError = regexp.MustCompile(`(?m)^(.*?_test\.go):(\d+):\d+: (.*)$`)

// dropRefused takes out of files what the compiler has refused, so that the other tests
// can run, and reports whether it has changed any. Under the name of each declaration
// that it drops it notes the error. No line moves.
func (files testFiles) dropRefused(output string, dropped map[string]string) (changed bool) {
	for _, match := range compilerError.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2])
		all := files.declarations()
		i := slices.IndexFunc(all, func(d declaration) bool {
			first := strings.Count(files[d.path][:d.start], "\n") + 1
			last := first + strings.Count(d.text, "\n")
			return filepath.Base(d.path) == filepath.Base(match[1]) && first <= line && line <= last
		})
		if i < 0 { // it has gone for an earlier error
			continue
		}
		refused := all[i]
		// Without its set-up a test might fail whatever the code is like.
		if refused.isSetUp() {
			return false
		}
		changed = true
		if spec, ok := refused.node.(*ast.ImportSpec); ok && strings.Contains(match[3], "not used") {
			files.replace(refused, "_ "+types.ExprString(spec.Path))
			continue
		}
		isRefused := func(name string) bool { return name != "_" && slices.Contains(refused.names, name) }
		// A type goes with all its methods, since it would behave otherwise without one.
		for _, d := range slices.Backward(all) {
			if d.node == refused.node || slices.ContainsFunc(d.names, isRefused) {
				files.drop(d)
			}
		}
		for _, name := range refused.names {
			dropped[name] = match[0]
		}
	}
	return changed
}

func (files testFiles) replace(d declaration, text string) {
	files[d.path] = files[d.path][:d.start] + text + files[d.path][d.end:]
}

func (files testFiles) drop(d declaration) {
	text := strings.Repeat("\n", strings.Count(d.text, "\n"))
	if is[*ast.ImportSpec](d.node) {
		text = `_ "testing"` // it may stand after the word import
	}
	files.replace(d, text)
}
