// Package golang makes and judges the mutants of Go files.
//
// Compiling costs a hundred times what a test does. So each test binary is built
// once, with every mutant behind a switch, and is then run for each mutant with
// only the tests that reach it. The steps, by file:
//
//	mutants.go               the operators, with returns.go and literals.go
//	quiet.go                 the code that they leave alone
//	check.go                 the type checker drops what would not compile
//	site.go, switches.go     where a mutant can be switched, and the code for it
//	judge.go, survey.go      the baseline, and which test reaches what
//	cases.go                 the same for each case of a suite
//	try.go, order.go         one mutant's tests, the likeliest killer first
//	worker.go, binary.go     a copy of the tree, and the binaries that run in it
//
// For tri mutate revert, prove.go runs the tests that testfiles.go finds changed.
package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
	"github.com/trigate/trigate/internal/sys/disk"
)

// Language is Go.
type Language struct{}

// Syntax returns how Go files are named and commented.
func (Language) Syntax() mutate.Syntax { return mutate.Syntax{Extension: ".go", Comment: "//"} }

// InHeader is false, for a Go file has no header.
func (Language) InHeader(*mutate.Source, int) bool { return false }

// Find returns the files of the packages that p names, as the go command builds them.
func (Language) Find(ctx context.Context, p mutate.Pattern) ([]string, error) {
	if p.File != "" {
		return slices.DeleteFunc([]string{p.File}, isTestOrGenerated), nil
	}
	current, err := disk.Real(".")
	if err != nil {
		return nil, err
	}
	packages, err := listPattern(ctx, current, p)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, each := range packages {
		if each.Module == nil || !each.Module.Main {
			continue
		}
		dir, err := filepath.Rel(current, each.Dir)
		if err != nil {
			dir = each.Dir
		}
		for _, name := range each.files() {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return slices.DeleteFunc(paths, isTestOrGenerated), nil
}

// listPattern lists a directory from inside it, so that it may be another module's.
func listPattern(ctx context.Context, current string, p mutate.Pattern) ([]goPackage, error) {
	dir, pattern := current, p.Text
	if p.Dir != "" {
		resolved, err := disk.Real(p.Dir)
		if err != nil {
			return nil, err
		}
		dir, pattern = resolved, "."
		if p.Recursive {
			pattern = "./..."
		}
	}
	if disk.Above(dir, "go.mod") == "" {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err != nil {
			return nil, nil //nolint:nilerr // there is no Go here
		}
		if p.Recursive {
			pattern = workspacePattern
		}
	}
	g, err := newGoCommand(ctx, dir)
	if err != nil {
		return nil, err
	}
	packages, err := g.list(ctx, "--", pattern)
	if err != nil {
		return nil, fmt.Errorf("go list %s: %w", p.Text, err)
	}
	return packages, nil
}

// isTestOrGenerated is false for a file that cannot be read or parsed, since the
// next step will say so.
func isTestOrGenerated(path string) bool {
	if strings.HasSuffix(path, "_test.go") {
		return true
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.PackageClauseOnly|parser.ParseComments)
	return err == nil && ast.IsGenerated(file)
}
