package golang

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/trigate/trigate/internal/literal"
	"github.com/trigate/trigate/internal/mutate"
)

// awkwardGo has every place where a statement cannot simply be put before another,
// and names that only a guard or a result uses.
const awkwardGo = `package x // comment

var limit = 2 * 3

var twice = func(n int) int { return n * 2 }

func f[T any](c chan int, v any, t T) (T, int) {
	only, used := len(c), 2
again:
	for i := 0; i < limit; i++ {
		select {
		case c <- i + 1:
			continue again
		case n := <-c:
			i += n
		}
		switch n := i * 2; {
		case n > 2:
			i--
			fallthrough
		default:
			goto again
		}
	}
	if _, ok := v.(int); ok &&
		only > 0 {
		limit++
	} else if only == 3 {
		return t,
			used
	}
	return t, twice(1)
}`

// savedAs returns a source in the ways that people save one.
func savedAs(source string) []string {
	return []string{source + "\n", source, literal.BOM + strings.ReplaceAll(source+"\n", "\n", "\r\n")}
}

func TestGoMutantsAndProbesCompile(t *testing.T) {
	config := types.Config{Importer: importer.Default()}
	compiles := func(source string) {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "x.go", source, 0)
		if err == nil {
			_, err = config.Check("x", files, []*ast.File{file}, nil)
		}
		if err != nil {
			t.Errorf("%v in\n%s", err, source)
		}
	}
	for _, source := range savedAs(awkwardGo) {
		o := mutate.NewSource("x.go", source)
		c := &mutate.Collector{Source: o}
		err := Language{}.Collect(c)
		mutants := c.Mutants
		if err != nil || len(mutants) != 22 {
			t.Fatalf("got %d mutants, %v", len(mutants), err)
		}
		for _, m := range mutants {
			compiles(o.With(&m))
		}
		probed, err := withProbes(o, mutants, `C:\a "log"`)
		if err != nil {
			t.Fatal(err)
		}
		compiles(probed)
	}
}
