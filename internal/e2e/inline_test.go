package e2e

import (
	"fmt"
	"go/format"
	"math/rand/v2"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// inlineFile returns a formatted test file with these declarations.
func inlineFile(t *testing.T, decls string) string {
	t.Helper()
	const head = "package m\n\nimport (\n\"os\"\n\"testing\"\n\n\"" + goldenPackage + "\"\n)\n\nvar word = os.Getenv(\"WORD\")\n\n"
	source, err := format.Source([]byte(head + decls))
	assert.NilError(t, err)
	return string(source)
}

func TestAnyStringIsRecordedInline(t *testing.T) {
	bits := []string{"a", "word", " ", "\t", "\n", "\n", "\r", "\r\n", "`", `"`, `\`, "\x00", "\xff", "\x1b", "\uFEFF", "é", "*/"}
	wants := []string{`, want: ""`, ", want: `old\ntext`", `, want: "o" + "ld"`, ""}
	random := rand.New(rand.NewPCG(7, 30))
	var rows strings.Builder
	for i := range 100 {
		text := ""
		for range random.IntN(12) {
			text += bits[random.IntN(len(bits))]
		}
		fmt.Fprintf(&rows, "{name: \"row %d\", in: %q%s}, // a comment\n", i, text, wants[random.IntN(len(wants))])
	}
	source := inlineFile(t, "func TestRows(t *testing.T) {\nfor _, tc := range []struct{ name, in, want string }{\n"+rows.String()+
		"} {\nt.Run(tc.name, func(t *testing.T) {\nt.Parallel()\ngolden.Inline(t, tc.in, tc.want)\n})\n}\n}\n")
	m := newModule(t, map[string]string{"lf/m_test.go": source, "crlf/m_test.go": strings.ReplaceAll(source, "\n", "\r\n")})
	m.ownCache()
	m.sh(0, "go test ./lf ./crlf -parallel 8 -count 2 -update")
	recorded := read(t, m.dir, "lf/m_test.go")
	assert.Assert(t, recorded != source)
	formatted, err := format.Source([]byte(recorded))
	assert.NilError(t, err)
	assert.Equal(t, recorded, string(formatted))
	assert.Equal(t, read(t, m.dir, "crlf/m_test.go"), strings.ReplaceAll(recorded, "\n", "\r\n"))

	m.sh(0, "go test ./lf ./crlf")
	assert.Assert(t, !strings.Contains(m.sh(0, "go test ./lf -v -update"), "updated"))
	assert.Equal(t, read(t, m.dir, "lf/m_test.go"), recorded)
}

func TestInlineChangesWaitForReview(t *testing.T) {
	source := inlineFile(t, `
func says(t *testing.T, want string) { golden.Inline(t, word+" word", want) }

func TestHelper(t *testing.T) {
	says(t, "old word")
	says(t, "old word")
	golden.Inline(t, word+" "+word+"!", "old old!")
	golden.New(t).Assert(t, "file", []byte(word+" word"))
}
`)
	m := newModule(t, map[string]string{"p/m_test.go": source, "p/testdata/file.golden": "old word"})
	m.ownCache()
	m.sh(1, "WORD=new go test ./p", "m_test.go:15: the result differs from the expected text", "+new word", "review: tri review")
	m.sh(1, "go tool tri review", `2 cases, in 3 places: "old" -> "new"`, "p/m_test.go:17")
	// A pass takes them back.
	m.sh(0, "WORD=old go test ./p && go tool tri review")

	m.sh(1, "WORD=new GATE_PENDING=ci go test ./p")
	m.sh(0, "cd p/testdata && go tool tri review --from ../../ci --accept all")
	assert.Equal(t, read(t, m.dir, "p/m_test.go"), strings.NewReplacer(`"old word`, `"new word`, "old old", "new new").Replace(source))
	m.sh(0, "WORD=new go test ./p")
}

func TestInlineChangesNothingInDoubt(t *testing.T) {
	source := inlineFile(t, `
const shared = "old"

func TestFirst(t *testing.T)  { golden.Inline(t, word, shared) }
func TestSecond(t *testing.T) { golden.Inline(t, os.Getenv("OTHER"), shared) }

func TestFails(t *testing.T) {
	golden.Inline(t, "new", "old")
	t.Error("later")
}
`)
	m := newModule(t, map[string]string{"m_test.go": source})
	m.ownCache()
	m.sh(0, "go test -c -o m.test")
	for _, values := range []string{"WORD=new OTHER=old", "WORD=old OTHER=new", "WORD=new OTHER=newer"} {
		m.sh(1, values+" ./m.test -test.v -update", "it is wanted with two values", "its test has failed")
		assert.Equal(t, read(t, m.dir, "m_test.go"), source)
		m.write("m_test.go", source) // as old as it was
		m.sh(1, values+" ./m.test", "it is wanted with two values")
		assert.Assert(t, !strings.Contains(m.sh(0, "go tool tri review --patch || true"), "m_test.go"))
	}
	m.sh(1, "touch m_test.go; WORD=new ./m.test -test.run First -update", "was saved after the test was built")
	m.sh(0, "WORD=new OTHER=new GOLDIE_UPDATE=true go test -run 'First|Second'")
	assert.Equal(t, read(t, m.dir, "m_test.go"), strings.Replace(source, `shared = "old"`, `shared = "new"`, 1))
}

func TestAssertionsLeaveATestAsTheyFindIt(t *testing.T) {
	m := newModule(t, map[string]string{"testdata/a.tri": `#{ args = ["a"] }`, "m_test.go": `package m

import (
	"flag"
	"runtime"
	"testing"
	"testing/synctest"

	"` + modulePath + `/gatetest"
	"` + goldenPackage + `"
)

func TestOwnFlags(t *testing.T) {
	flag.CommandLine = flag.NewFlagSet("own", flag.ContinueOnError)
	golden.New(t).AssertWithTemplate(t, "a", "Ada", []byte("Hi Ada"))
	t.Log("updating:", golden.Updating())
}

func TestBubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { golden.Inline(t, "tick", "") })
	stacks := make([]byte, 1<<16)
	t.Logf("%s", stacks[:runtime.Stack(stacks, true)])
}

func TestSuite(t *testing.T) { gatetest.Run(t, gatetest.Suite{Runtime: gatetest.Command("echo")}) }
`})
	m.sh(0, "go test . -v -update -template", "updating: true")
	assert.Equal(t, read(t, m.dir, "testdata/a.golden"), "Hi {{.}}")
	assert.Assert(t, !strings.Contains(m.sh(0, "go test -v .", "updating: false"), "time.Sleep"))
}
