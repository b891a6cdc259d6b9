// Package gosource is the format in which expected text is a string literal in a Go test.
//
// Load reads a package, and follows the last argument of each golden.Inline back to the
// literals that it may come from (trace.go). A literal that the tests also use in another
// way is no expectation (uses.go). A running test then narrows the literals of its call
// down to one, by their values, its stack and its name (pick.go), and Editor replaces it.
// Whatever is not understood on the way counts as a possible source, and so ends in a refusal.
package gosource

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/sys/disk"
)

// TestSuffix ends the name of each file whose literals may be rewritten.
const TestSuffix = "_test.go"

const goldenPath = "github.com/trigate/trigate/gatetest/golden"

// A Package is the tests of one directory, as they were when it was loaded, with the
// helper packages of their module that call Inline for them. It is for one goroutine at a time.
type Package struct {
	dir, root, module string // its directory; that of its module, and the module's path

	fset     *token.FileSet
	info     types.Info
	files    map[*token.File]*File
	imported map[string]*types.Package // by directory; nil for one that is not followed

	others []change.Source

	index
	names map[ast.Expr][]source      // of the names of subtests, as far as they were asked for
	calls map[*ast.CallExpr][]source // of each call of Inline, where its want may come from
	// misused has the literals that are no expectations, each with a place where it is used otherwise.
	misused map[*Literal]token.Pos
	// compared has those of which a test asks whether they are empty, likewise.
	compared map[*Literal]token.Pos
}

// Load reads the package in an absolute directory. It takes the files of every system and
// build tag, so that a review finds the same literals as the test did, wherever that ran.
func Load(dir string) (*Package, error) {
	p := &Package{
		dir: dir, root: dir, fset: token.NewFileSet(),
		files: map[*token.File]*File{}, imported: map[string]*types.Package{},
		info: types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		},
	}
	if root := disk.Above(dir, "go.mod"); root != "" {
		goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
		if err != nil {
			return nil, err
		}
		p.root, p.module = root, modfile.ModulePath(goMod)
	}
	byName, err := p.parseDir(dir, true)
	if err != nil {
		return nil, err
	}
	// A package comes before its external tests, which import it.
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		checked := p.check(name, byName[name])
		hasTests := slices.ContainsFunc(byName[name], (*File).isTest) || byName[name+"_test"] != nil
		if hasTests && !strings.HasSuffix(name, "_test") {
			p.imported[dir] = checked
		}
	}
	p.buildIndex()
	p.calls, p.names = map[*ast.CallExpr][]source{}, map[ast.Expr][]source{}
	onWay := map[ast.Expr]bool{}
	for _, call := range p.inlines {
		p.calls[call] = p.trace(call.Args[2], nil, onWay)
	}
	p.findMisuse(onWay)
	for _, files := range byName {
		for _, f := range files {
			if len(f.expected) == 0 {
				p.others = append(p.others, change.Source{Path: f.Path, Digest: change.SourceDigest(f.Content)})
			}
		}
	}
	slices.SortFunc(p.others, func(a, b change.Source) int { return strings.Compare(a.Path, b.Path) })
	return p, nil
}

// Others returns the package's files that have no expectation. A pending change is stale once one of
// them is edited. The rest are left out, or accepting one change would make all the others stale.
func (p *Package) Others() []change.Source { return p.others }

// parseDir returns a directory's Go files by the name of their package.
func (p *Package) parseDir(dir string, withTests bool) (map[string][]*File, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	byName := map[string][]*File{}
	for _, entry := range entries {
		name := entry.Name()
		isSource := path.Ext(name) == ".go" && name[0] != '.' && name[0] != '_' && !entry.IsDir()
		isTest := strings.HasSuffix(name, TestSuffix)
		if !isSource || (isTest && !withTests) {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		info, err := os.Stat(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		f, err := parseFile(p.fset, filepath.Join(dir, name), content)
		if err != nil && isTest {
			return nil, err
		}
		if err == nil { // the program may have a template that a build tag leaves out
			f.Saved = info.ModTime()
			byName[f.tree.Name.Name] = append(byName[f.tree.Name.Name], f)
		}
	}
	return byName, nil
}

// check resolves the names in a package's files. With most imports missing it meets many
// errors, each of which only leaves something unknown.
func (p *Package) check(name string, files []*File) *types.Package {
	var trees []*ast.File
	for _, f := range files {
		trees = append(trees, f.tree)
		if f.isTest() || f.importsGolden() {
			p.files[f.positions] = f
			continue
		}
		// What the program under test does is not followed, and would take most of the time.
		for _, decl := range f.tree.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok {
				function.Body = nil
			}
		}
	}
	config := types.Config{Importer: importer{p}, Error: func(error) {}, FakeImportC: true}
	checked, _ := config.Check(name, p.fset, trees, &p.info)
	return checked
}

type importer struct{ *Package }

var errNotFollowed = errors.New("it is not followed")

// Import implements types.Importer, for the module's own packages that import golden.
func (p importer) Import(importPath string) (*types.Package, error) {
	rel, inModule := strings.CutPrefix(importPath+"/", p.module+"/")
	if !inModule || importPath == goldenPath {
		return nil, errNotFollowed
	}
	dir := filepath.Join(p.root, rel)
	if _, seen := p.imported[dir]; !seen && dir != p.dir {
		p.imported[dir] = nil
		byName, _ := p.parseDir(dir, false) // what cannot be read stays unknown
		for name, files := range byName {
			if name != "main" && slices.ContainsFunc(files, (*File).importsGolden) {
				p.imported[dir] = p.check(name, files)
			}
		}
	}
	if p.imported[dir] == nil {
		return nil, errNotFollowed
	}
	return p.imported[dir], nil
}

// fileOf returns the test or the helper that has a position, or nil.
func (p *Package) fileOf(pos token.Pos) *File { return p.files[p.fset.File(pos)] }

// foreign returns the import path and the name of a function of another package, as "fmt.Sprintf".
func (p *Package) foreign(function ast.Expr) string {
	var name string
	qualifier := "."
	switch function := ast.Unparen(function).(type) {
	case *ast.Ident:
		if p.info.Uses[function] != nil {
			return ""
		}
		name = function.Name
	case *ast.SelectorExpr:
		id, ok := function.X.(*ast.Ident)
		if !ok {
			return ""
		}
		if object := p.info.Uses[id]; object != nil && !is[*types.PkgName](object) {
			return ""
		}
		qualifier, name = id.Name, function.Sel.Name
	default:
		return ""
	}
	for _, spec := range p.fileOf(function.Pos()).tree.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		importPath = strings.TrimSuffix(importPath, "/v2")
		isThatImport := spec.Name == nil && path.Base(importPath) == qualifier
		if spec.Name != nil {
			isThatImport = spec.Name.Name == qualifier && (qualifier != "." || importPath == goldenPath)
		}
		if isThatImport {
			return importPath + "." + name
		}
	}
	return ""
}

// is reports whether v has the type T.
func is[T any](v any) bool { // syntax and objects have no type in common
	_, ok := v.(T)
	return ok
}

// place returns a position as a message names it.
func (p *Package) place(pos token.Pos) string {
	at := p.fset.Position(pos)
	return filepath.Base(at.Filename) + ":" + strconv.Itoa(at.Line)
}
