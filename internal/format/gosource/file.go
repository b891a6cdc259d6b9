package gosource

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A File is a Go file as it was when it was read.
type File struct {
	Path    string
	Content []byte
	Saved   time.Time

	tree      *ast.File
	positions *token.File
	literals  map[string]*Literal // by name
	byNode    map[ast.Node]*Literal
	keyed     map[string]*ast.CompositeLit // by name, those that may gain a field
	keyedName map[*ast.CompositeLit]string

	expected map[string]bool // the names of the literals that are expectations
	contexts map[ast.Decl]string
	spans    map[int]int // the end of each expectation, by its start

	wasFormatted func() bool
}

// A Literal is a string literal, a sum of nothing but string literals, or a field of type
// string that a row leaves out.
//
// Its name is that of its declaration, and the way down the syntax tree from there: a key
// where a composite literal has one, and else the index among a node's children. So it stays
// the same while other literals are replaced or added, and pending changes store it.
type Literal struct {
	File  *File
	Name  string
	Value string

	decl    ast.Decl
	node    ast.Expr          // nil for a field that is left out
	key     ast.Expr          // the name before it in a row, or nil
	row     *ast.CompositeLit // which leaves it out
	operand bool              // a sum in its place would mean something else
}

func parseFile(fset *token.FileSet, path string, content []byte) (*File, error) {
	tree, err := parser.ParseFile(fset, path, content, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	f := &File{
		Path: path, Content: content, tree: tree, positions: fset.File(tree.Package),
		literals: map[string]*Literal{}, byNode: map[ast.Node]*Literal{},
		keyed: map[string]*ast.CompositeLit{}, keyedName: map[*ast.CompositeLit]string{},
		expected: map[string]bool{},
	}
	if !f.isTest() {
		return f, nil
	}
	taken := map[string]int{}
	for _, decl := range tree.Decls {
		name := declName(decl)
		taken[name]++
		if taken[name] > 1 {
			name += "#" + strconv.Itoa(taken[name])
		}
		f.nameLiterals(decl, nil, decl, name)
	}
	return f, nil
}

func (f *File) isTest() bool { return strings.HasSuffix(f.Path, TestSuffix) }

func (f *File) importsGolden() bool {
	isGolden := func(spec *ast.ImportSpec) bool { return spec.Path.Value == strconv.Quote(goldenPath) }
	return slices.ContainsFunc(f.tree.Imports, isGolden)
}

func declName(decl ast.Decl) string {
	if function, ok := decl.(*ast.FuncDecl); ok {
		return function.Name.Name
	}
	if general, ok := decl.(*ast.GenDecl); ok && len(general.Specs) > 0 {
		if spec, ok := general.Specs[0].(*ast.ValueSpec); ok {
			return spec.Names[0].Name
		}
	}
	return "_"
}

func (f *File) nameLiterals(decl ast.Decl, parent, node ast.Node, name string) {
	if value, ok := valueOf(node); ok {
		operand := is[*ast.SliceExpr](parent) || is[*ast.BinaryExpr](parent)
		l := &Literal{File: f, Name: name, Value: value, decl: decl, node: node.(ast.Expr), operand: operand}
		if keyOf(parent) != "" {
			l.key = parent.(*ast.KeyValueExpr).Key
		}
		f.literals[name], f.byNode[node] = l, l
		return
	}
	row, isRow := node.(*ast.CompositeLit)
	if isRow && (len(row.Elts) == 0 || keyOf(row.Elts[0]) != "") {
		f.keyed[name], f.keyedName[row] = row, name
	}
	for i, child := range children(node) {
		if key := keyOf(child); isRow && key != "" {
			f.nameLiterals(decl, child, child.(*ast.KeyValueExpr).Value, name+"."+key)
		} else {
			f.nameLiterals(decl, node, child, name+"."+strconv.Itoa(i))
		}
	}
}

// keyOf returns the name that an element of a composite literal has as its key, or "".
func keyOf(element ast.Node) string {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		if key, ok := pair.Key.(*ast.Ident); ok {
			return key.Name
		}
	}
	return ""
}

func children(node ast.Node) (list []ast.Node) {
	ast.Inspect(node, func(n ast.Node) bool {
		if n != nil && n != node {
			list = append(list, n)
		}
		return n == node
	})
	return list
}

// valueOf returns the value of a string literal, or of a sum of them.
func valueOf(node ast.Node) (value string, ok bool) {
	if sum, isSum := node.(*ast.BinaryExpr); isSum && sum.Op == token.ADD {
		right, ok := valueOf(sum.Y)
		if !ok {
			return "", false
		}
		left, ok := valueOf(sum.X)
		return left + right, ok
	}
	basic, isBasic := node.(*ast.BasicLit)
	if !isBasic || basic.Kind != token.STRING {
		return "", false
	}
	value, err := strconv.Unquote(basic.Value)
	return value, err == nil
}

// literal returns the Literal of that name, or nil.
func (f *File) literal(name string) *Literal {
	if l := f.literals[name]; l != nil {
		return l
	}
	dot := max(strings.LastIndexByte(name, '.'), 0)
	row, key := f.keyed[name[:dot]], name[min(dot+1, len(name)):]
	hasKey := func(element ast.Expr) bool { return keyOf(element) == key }
	if row == nil || !token.IsIdentifier(key) || slices.ContainsFunc(row.Elts, hasKey) {
		return nil
	}
	encloses := func(decl ast.Decl) bool { return decl.Pos() <= row.Pos() && row.Pos() < decl.End() }
	decl := f.tree.Decls[slices.IndexFunc(f.tree.Decls, encloses)]
	f.literals[name] = &Literal{File: f, Name: name, row: row, decl: decl}
	return f.literals[name]
}

func (l *Literal) pos() token.Pos {
	if l.node == nil {
		return l.row.Lbrace
	}
	return l.node.Pos()
}

// Line returns the line on which the literal starts.
func (l *Literal) Line() int { return l.File.positions.PositionFor(l.pos(), false).Line }

// FirstLine returns the line of the source on which the text starts that the literal gives, and
// whether the literal has a line for each of that text's.
func (l *Literal) FirstLine(text string) (line int, isRaw bool) {
	basic, ok := l.node.(*ast.BasicLit)
	isRaw = ok && basic.Value[0] == '`'
	if isRaw && strings.HasPrefix(l.Value, "\n") && !strings.HasPrefix(text, "\n") {
		return l.Line() + 1, true
	}
	return l.Line(), isRaw
}

// span returns the offsets of an expression that ends with a literal, or with any other token.
func (f *File) span(node ast.Node) (start, end int) {
	start, end = f.positions.Offset(node.Pos()), f.positions.Offset(node.End())
	ast.Inspect(node, func(n ast.Node) bool {
		// The parser drops each CR from a raw literal, and then misplaces its end.
		if basic, ok := n.(*ast.BasicLit); ok && basic.Value[0] == '`' {
			inside := f.positions.Offset(basic.Pos()) + 1
			end = max(end, inside+bytes.IndexByte(f.Content[inside:], '`')+1)
		}
		return true
	})
	return start, end
}

// skeleton returns a digest of the words and comments between two offsets, without the
// expectations. Layout is no part of it, and neither is a key that is in an expectation's name,
// since an update may add that. Any other key, as of a map, is often the input.
func (f *File) skeleton(from, to int) string {
	if f.spans == nil {
		f.spans = map[int]int{}
		for name := range f.expected {
			if l := f.literal(name); l != nil && l.node != nil {
				start, end := f.span(l.node)
				if l.key != nil {
					start, _ = f.span(l.key)
				}
				f.spans[start] = end
			}
		}
	}
	var words []string
	skipTo := 0
	for _, w := range scan(f.Content[from:to]) {
		if end, isExpected := f.spans[from+w.offset]; isExpected {
			skipTo = end
		}
		if from+w.offset >= skipTo && w.kind != token.COMMA && w.kind != token.SEMICOLON {
			words = append(words, w.text)
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(words, "\x00"))))
}

// context returns what else a literal was recorded for: the rest of its declaration. Once a
// row is added or an input is edited there, its name may stand for another expectation.
func (l *Literal) context() string {
	f := l.File
	if f.contexts == nil {
		f.contexts = map[ast.Decl]string{}
	}
	if f.contexts[l.decl] == "" {
		f.contexts[l.decl] = f.skeleton(f.span(l.decl))
	}
	return f.contexts[l.decl]
}

// A word is a token or a comment.
type word struct {
	offset int
	kind   token.Token
	text   string
}

func scan(source []byte) (words []word) {
	var s scanner.Scanner
	positions := token.NewFileSet().AddFile("", -1, len(source))
	s.Init(positions, source, nil, scanner.ScanComments)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		words = append(words, word{positions.Offset(pos), kind, cmp.Or(text, kind.String())})
	}
	return words
}
