package e2e

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
	"gotest.tools/v3/golden"
)

// TestExportedAPI checks the public packages against their listing. A line may be
// added, with -update; one that changes or goes breaks users' programs.
func TestExportedAPI(t *testing.T) {
	var lines []string
	for _, pkg := range []string{"casefile", "gatetest", "gatetest/console", "gatetest/golden", "gatetest/script", "transcript"} {
		for _, line := range exported(t, pkg) {
			lines = append(lines, pkg+": "+line+"\n")
		}
	}
	// The types of casefile are aliases, so their fields and methods are declared elsewhere.
	member := regexp.MustCompile(`^(?:type |func \(\w+ \*?)(\w+)`)
	for _, line := range exported(t, "internal/keys") {
		m := member.FindStringSubmatch(line)
		if m != nil && slices.Contains(lines, "casefile: type "+m[1]+" = keys."+m[1]+"\n") {
			lines = append(lines, "casefile: "+line+"\n")
		}
	}
	slices.Sort(lines)
	golden.Assert(t, strings.Join(lines, ""), "api.txt")
}

func exported(t *testing.T, pkg string) (lines []string) {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(checkout(t), pkg, "*.go"))
	assert.NilError(t, err)
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		assert.NilError(t, err)
		ast.FileExports(file)
		for _, decl := range file.Decls {
			lines = append(lines, declared(t, decl)...)
		}
	}
	return lines
}

// declared returns a line for each name that decl exports, struct fields included.
func declared(t *testing.T, decl ast.Decl) (lines []string) {
	t.Helper()
	text := func(node ast.Node) string {
		var b bytes.Buffer
		assert.NilError(t, printer.Fprint(&b, token.NewFileSet(), node))
		return strings.Join(strings.Fields(b.String()), " ")
	}
	if f, ok := decl.(*ast.FuncDecl); ok {
		if f.Body = nil; f.Recv != nil && !token.IsExported(strings.TrimPrefix(text(f.Recv.List[0].Type), "*")) {
			return nil
		}
		return []string{text(f)}
	}
	group := decl.(*ast.GenDecl)
	for _, spec := range group.Specs {
		if named, ok := spec.(*ast.TypeSpec); ok {
			if fields, ok := named.Type.(*ast.StructType); ok {
				lines = append(lines, structLines(named.Name.Name, fields, text)...)
				continue
			}
		}
		lines = append(lines, group.Tok.String()+" "+text(spec))
	}
	return lines
}

func structLines(name string, s *ast.StructType, text func(ast.Node) string) []string {
	lines := []string{"type " + name + " struct"}
	for _, field := range s.Fields.List {
		if field.Names == nil {
			lines = append(lines, lines[0]+", embedded "+text(field.Type))
		}
		for _, fieldName := range field.Names {
			lines = append(lines, lines[0]+", "+fieldName.Name+" "+text(field.Type))
		}
	}
	return lines
}
