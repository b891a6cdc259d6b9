package e2e

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

// goldieTest uses each assertion and each option that places a file.
const goldieTest = `package m

import (
	"encoding/xml"
	"testing"

	goldie "IMPORT"
)

type value struct {
	Z    string
	A    []float64
	Note xml.Comment ` + "`xml:\",comment\"`" + `
}

func TestFiles(t *testing.T) {
	for dir, options := range map[string][]goldie.Option{
		"plain": nil,
		"test":  {goldie.WithTestNameForDir(true)},
		"sub":   {goldie.WithSubTestNameForDir(true), goldie.WithFixtureDir("testdata/other")},
		"both":  {goldie.WithTestNameForDir(true), goldie.WithSubTestNameForDir(true), goldie.WithNameSuffix(".out")},
	} {
		t.Run("a b/"+dir, func(t *testing.T) {
			t.Parallel()
			g := goldie.New(t, options...)
			g.Assert(t, "deep/bytes", []byte("\xff\x00\r\nno newline"))
			g.Assert(t, "empty", nil)
			v := value{"<é>\r\n\u2028", []float64{1e21, 0.1}, xml.Comment("a\r\nb\rc")}
			g.AssertJson(t, "json", v)
			g.AssertJson(t, "nothing", map[string][]int{"a": {}, "b": nil})
			g.AssertXml(t, "xml", v)
			g.Assert(t, "name", []byte(g.GoldenFileName(t, "x")))
		})
	}
}
`

const goldenPackage = modulePath + "/gatetest/golden"

func TestGoldenWritesWhatItsPeersDo(t *testing.T) {
	const toolsTest = `package m
		import ("testing"; "IMPORT")
		func TestFiles(t *testing.T) {
			for name, text := range map[string]string{"a.out": "one\ntwo", "dir/b": "", "c.golden": "dos\r\n"} { ASSERT }
		}`
	m := newModule(t, map[string]string{
		"goldie/m_test.go": strings.Replace(goldieTest, "IMPORT", "github.com/sebdah/goldie/v2", 1),
		"ours/m_test.go":   strings.Replace(goldieTest, "IMPORT", goldenPackage, 1),
		"tools/m_test.go":  strings.NewReplacer("IMPORT", "gotest.tools/v3/golden", "ASSERT", "golden.Assert(t, text, name)").Replace(toolsTest),
		// It also has an -update of its own.
		"moved/m_test.go": strings.NewReplacer(`"IMPORT")`, `"flag"; "`+goldenPackage+`"); var _ = flag.Bool("update", false, "")`, "ASSERT",
			`golden.New(t, golden.WithNameSuffix(""), golden.WithScrub("\r\n", "\n")).Assert(t, name, []byte(text))`).Replace(toolsTest),
	})
	m.sh(0, "go test -c -o bin/ ./goldie ./ours ./tools ./moved")
	for _, pair := range [][2]string{{"goldie", "ours"}, {"tools", "moved"}} {
		for i, writer := range pair {
			reader := pair[1-i]
			m.sh(0, "cd "+writer+" && ! ../bin/"+reader+".test && ../bin/"+writer+".test -test.v -update && ../bin/"+reader+".test")
		}
		m.sh(0, "diff -r "+pair[0]+"/testdata "+pair[1]+"/testdata")
	}
	assert.Equal(t, strings.TrimSpace(m.sh(0, "find ours/testdata -type f | wc -l")), "24")
}

func TestScriptsAndGoldenFilesShareTheRest(t *testing.T) {
	const tool = "package m\n\nfunc Tool()  { println(\"old word\") }\nfunc Never() { println() }\n"
	m := newModule(t, map[string]string{
		"m.go": tool,
		"m_test.go": `package m
			import (
				"os"
				"testing"
				"github.com/rogpeppe/go-internal/testscript"
				"` + goldenPackage + `"
				"` + modulePath + `/gatetest/script"
			)
			func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tool": Tool}) }
			func TestScript(t *testing.T) { script.Run(t, testscript.Params{Dir: "testdata"}, script.Output) }
			func TestGolden(t *testing.T) { golden.New(t).Assert(t, "g", []byte(os.Getenv("WORD") + " word\n")) }`,
		"testdata/s.txtar":    "tool\ncmp stderr want\n-- want --\nold word\n",
		"testdata/s.expected": "-- case tool --\nexit=0\nold word\n",
		"testdata/g.golden":   "old word\n",
	})
	m.env = append(m.env, "WORD=old")
	m.ownCache()
	m.expect(false, 0, "go test -cover .", "coverage: 50.0%")
	m.expect(true, 0, "go test -cover .")

	m.write("m.go", strings.Replace(tool, "old", "new", 1))
	m.env = append(m.env, "WORD=new")
	m.sh(1, "go test -c -o m.test && ./m.test", "FAIL: testdata/s.txtar:2: stderr and want differ", `"old" -> "new"`, "tri review")
	m.sh(1, "go tool tri review --patch", "+++ b/testdata/s.txtar", "+++ b/testdata/s.expected", "+++ b/testdata/g.golden")
	m.sh(0, "go tool tri review --accept all && ./m.test")
	assert.Equal(t, read(t, m.dir, "testdata/s.txtar"), "tool\ncmp stderr want\n-- want --\nnew word\n")
}
