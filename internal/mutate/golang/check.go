package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/constant"
	goimporter "go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// Viable drops the mutants that the type checker refuses, and finds the site at
// which each of the others can be switched.
func (j *judge) Viable(ctx context.Context, mutants []*mutate.Mutant) ([]*mutate.Mutant, error) {
	imports, err := newImporter(ctx, j.module)
	if err != nil {
		return nil, err
	}
	// The files of a package are neighbours, except around a subdirectory's.
	checked := map[string]*checkedPackage{}
	var viable []*mutate.Mutant
	for _, m := range mutants {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		f := j.fileOf[m.Source]
		if len(f.owners) == 0 { // it is a test file
			viable = append(viable, m)
			continue
		}
		owner := f.owners[0]
		if checked[owner.ImportPath] == nil {
			for path, p := range checked {
				if !strings.HasPrefix(owner.Dir, p.listed.Dir) {
					delete(checked, path) // to bound the memory that a large module takes
				}
			}
			checked[owner.ImportPath], err = j.checkPackage(imports, owner)
			if err != nil {
				return nil, err
			}
		}
		p := checked[owner.ImportPath]
		x := p.mutated[m.Source]
		path := x.enclosing(m)
		isPointless := p.isEquivalent(m, path) || p.growsBuffer(path) || p.changesFiller(m, path)
		if !isPointless && p.compiles(x, m, path) {
			viable = append(viable, m)
			j.sites[m] = p.siteOf(x, m, path)
		}
	}
	return viable, nil
}

// An importer reads the types of compiled packages.
type importer struct {
	files    *token.FileSet
	exports  map[string]string // the file of each import path
	compiled types.Importer
}

func newImporter(ctx context.Context, m *module) (*importer, error) {
	var paths []string
	for _, f := range m.files {
		for _, owner := range f.owners {
			paths = append(paths, owner.Imports...)
		}
	}
	paths = slices.DeleteFunc(distinct(paths), func(path string) bool { return path == "C" })
	im := &importer{files: token.NewFileSet(), exports: map[string]string{}}
	im.compiled = goimporter.ForCompiler(im.files, "gc", im.open)
	for some := range slices.Chunk(paths, mostArguments) {
		listed, err := m.list(ctx, append([]string{"-export", "--"}, some...)...)
		if err != nil {
			return nil, err
		}
		for _, p := range listed {
			im.exports[p.ImportPath] = p.Export
		}
	}
	return im, nil
}

func (im *importer) open(path string) (io.ReadCloser, error) {
	archive, err := os.Open(im.exports[path])
	if err != nil {
		return nil, fmt.Errorf("%s does not compile", path)
	}
	return archive, nil
}

func (im *importer) read(path string) (_ *types.Package, err error) {
	// The reader panics at the export data of a Go that is later than the one that built tri.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the types of %s cannot be read: %v", path, cause)
		}
	}()
	return im.compiled.Import(path)
}

// A checkedPackage is a package with its types. It may have errors, as with cgo:
// what is not known of it only costs time, since the compiler has the last word.
type checkedPackage struct {
	*importer
	listed  goPackage
	config  types.Config
	trees   []*ast.File
	mutated map[*mutate.Source]*syntax
	types   *types.Package
	info    types.Info

	sound     bool              // the whole has no error
	soundDecl map[ast.Node]bool // a declaration has none when it is checked by itself
}

// Import implements types.Importer.
func (p *checkedPackage) Import(path string) (*types.Package, error) {
	if mapped, ok := p.listed.ImportMap[path]; ok {
		path = mapped
	}
	return p.read(path)
}

func (j *judge) checkPackage(im *importer, listed goPackage) (*checkedPackage, error) {
	p := &checkedPackage{importer: im, listed: listed, mutated: map[*mutate.Source]*syntax{}, soundDecl: map[ast.Node]bool{}}
	parsed := true
	for _, name := range listed.files() {
		path := filepath.Join(listed.Dir, name)
		if i := slices.IndexFunc(j.files, func(f *file) bool { return slices.Contains(f.paths, path) }); i >= 0 {
			x, err := parse(im.files, j.files[i].Source)
			if err != nil {
				return nil, err
			}
			p.mutated[x.source], p.trees = x, append(p.trees, x.tree)
			continue
		}
		// The compiler may know syntax that is newer than this parser.
		tree, err := parser.ParseFile(im.files, path, nil, parser.SkipObjectResolution)
		if tree == nil {
			return nil, err
		}
		parsed = parsed && err == nil
		p.trees = append(p.trees, tree)
	}
	// With an Error function, checking goes on after an error.
	p.config = types.Config{Importer: p, FakeImportC: true, Sizes: types.SizesFor("gc", j.env.GOARCH), Error: func(error) {}}
	if listed.Module != nil && listed.Module.GoVersion != "" {
		p.config.GoVersion = "go" + listed.Module.GoVersion
	}
	p.info = types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{}}
	var err error
	p.types, err = p.config.Check(listed.ImportPath, im.files, p.trees, &p.info)
	p.sound = parsed && err == nil
	exports := p.constantExports()
	for s := range p.mutated {
		j.fileOf[s].exports, j.fileOf[s].sound = exports, p.sound && len(listed.CgoFiles) == 0
	}
	return p, nil
}

// constantExports returns the names of the exported constants. It returns nil if
// the package computes the length of an array, through which one may alter any export.
func (p *checkedPackage) constantExports() map[string]bool {
	for e, typed := range p.info.Types {
		if array, ok := e.(*ast.ArrayType); ok && typed.IsType() && array.Len != nil && !is[*ast.BasicLit](array.Len) {
			return nil
		}
	}
	names := map[string]bool{}
	for _, name := range p.types.Scope().Names() {
		if c, ok := p.types.Scope().Lookup(name).(*types.Const); ok && c.Exported() {
			names[name] = true
		}
	}
	return names
}

// compiles is false only if m has an error that the original has not.
func (p *checkedPackage) compiles(x *syntax, m *mutate.Mutant, path []ast.Node) bool {
	decl := path[0]
	if group, ok := decl.(*ast.GenDecl); ok {
		if group.Tok == token.CONST {
			return !p.sound || p.checksWhole(x, m.Whole())
		}
		decl = path[1]
	}
	if p.checksAlone(x, decl, m.Within(x.start(decl), x.end(decl))) {
		return true
	}
	if _, known := p.soundDecl[decl]; !known {
		p.soundDecl[decl] = p.checksAlone(x, decl, x.text(decl))
	}
	return !p.soundDecl[decl]
}

// checksWhole checks the package with other text for one file.
func (p *checkedPackage) checksWhole(x *syntax, text string) bool {
	return p.withParsed(text, func(tree *ast.File) bool {
		trees := slices.Clone(p.trees)
		trees[slices.Index(trees, x.tree)] = tree
		_, err := p.config.Check(p.listed.ImportPath, p.files, trees, nil)
		return err == nil
	})
}

// checksAlone checks other text for a function or a variable, at a small part of the
// cost of the package. Under a blank name, it joins the package without changing it.
func (p *checkedPackage) checksAlone(x *syntax, decl ast.Node, text string) bool {
	headerEnd := x.end(x.tree.Name)
	for _, each := range x.tree.Decls {
		if group, ok := each.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			headerEnd = x.end(group)
		}
	}
	if _, isVariable := decl.(*ast.ValueSpec); isVariable {
		text = "var " + text
	}
	return p.withParsed(x.source.Text[:headerEnd]+"\n"+text, func(tree *ast.File) bool {
		last := tree.Decls[len(tree.Decls)-1]
		makeBlank(last)
		sound, config := true, p.config
		config.Error = func(err error) {
			// Most imports are now unused.
			found, _ := err.(types.Error) //nolint:errorlint // the checker wraps nothing
			sound = sound && found.Pos < last.Pos()
		}
		_ = types.NewChecker(&config, p.files, p.types, nil).Files([]*ast.File{tree})
		return sound
	})
}

func makeBlank(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		decl.Name.Name = "_"
	case *ast.GenDecl:
		for _, name := range decl.Specs[0].(*ast.ValueSpec).Names {
			name.Name = "_"
		}
	}
}

func (p *checkedPackage) withParsed(text string, check func(*ast.File) bool) bool {
	tree, err := parser.ParseFile(p.files, "", text, parser.SkipObjectResolution)
	defer p.files.RemoveFile(p.files.File(tree.FileStart))
	return err == nil && check(tree)
}

// changesNothing reports whether m returns zeros in place of constants that are zero.
func (p *checkedPackage) changesNothing(m *mutate.Mutant, path []ast.Node) bool {
	if m.Operator != mutate.ReturnZero {
		return false
	}
	var function types.Type
	for _, n := range path {
		switch n := n.(type) {
		case *ast.FuncDecl:
			function = p.info.TypeOf(n.Name)
		case *ast.FuncLit:
			function = p.info.TypeOf(n)
		}
	}
	signature, _ := function.(*types.Signature)
	s, _ := path[len(path)-1].(*ast.ReturnStmt)
	if signature == nil || s == nil || signature.Results().Len() != len(s.Results) {
		return false
	}
	for i, e := range s.Results {
		result := p.info.Types[e]
		isZero := result.Value != nil && isZeroConstant(result.Value) && !types.IsInterface(signature.Results().At(i).Type())
		if !isZero && !result.IsNil() {
			return false
		}
	}
	return true
}

func isZeroConstant(v constant.Value) bool {
	return slices.Contains([]string{"0", `""`, "false"}, v.ExactString())
}
