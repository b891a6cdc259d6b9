package e2e

import (
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestACorpusKeepsItsOwnFiles(t *testing.T) {
	const suite = `Match: []string{"**/*.sh"}, Runtime: gatetest.Command("sh", "{file}"),
		Golden: gatetest.Golden{Stdout: "{stem}.golden", Stderr: "{file}.err", Exit: os.Getenv("EXIT")}`
	m := newModule(t, map[string]string{
		"gate_test.go":              testFile(suite, `"os"`),
		"testdata/bytes.sh":         `printf '\377\r\n-- stdout --\n$HOME'`,
		"testdata/bytes.golden":     "\xff\r\n-- stdout --\n$HOME",
		"testdata/d/all.sh":         "echo old; echo old >&2; exit 3",
		"testdata/d/all.golden":     "old\n",
		"testdata/d/all.sh.err":     "old\n",
		"testdata/d/status/all.txt": "\uFEFF3\r\n",
	})
	m.ownCache()
	m.env = append(m.env, "EXIT=status/{stem}.txt")
	const test = "./m.test -test.v "
	m.sh(0, "go test -c -o m.test && cp -R testdata before && "+test+"&& "+test+"-update && diff -r before testdata")
	m.write("testdata/bytes.sh", `printf '\377\r\n-- stdout --\n%s' $HOME`)
	m.sh(1, test, "bytes.golden:3: the result differs")
	m.sh(0, "cp before/bytes.sh testdata")
	m.sh(1, "EXIT= "+test+"-update", "the status is 3, but Suite.Golden.Exit names no file for that")
	m.sh(1, "EXIT={stem} "+test, `Suite.Golden.Exit is "{stem}", but`)
	m.sh(1, "GATE_PENDING=off EXIT=../{stem}.exit "+test, "leads out of the suite's directory")

	// Each file of a case is reviewed, and a pass takes all of its changes back.
	m.write("testdata/d/all.sh", "echo new; exit 4")
	m.sh(1, test, "d/all.golden:1: the result differs from the golden file", "d/all.sh.err:1:", "status/all.txt:1:")
	m.sh(1, "go tool tri review", "exit 3 -> 4", "for 1 case;")
	m.sh(0, "go tool tri review --accept all && "+test)
	assert.Equal(t, m.sh(0, "cd testdata/d && cat all.golden all.sh.err status/all.txt"), "new\n4\n")
	m.write("testdata/d/all.sh", `echo new; test ! -e `+m.dir+`/loud || echo loud >&2; exit 4`)
	m.sh(0, "touch loud && ! "+test+"&& rm loud && "+test+"&& go tool tri review")

	// A case needs a file, and an update has its usual limits.
	m.write("testdata/quiet.sh", "")
	m.write("testdata/two.sh", `printf '%s %s %s' $HOME '$HOME' '\$HOME'; echo err >&2`)
	m.sh(1, test, "quiet.golden: the golden file is missing")
	m.sh(0, test+"-update && "+test, "recorded in testdata/two.golden and testdata/two.sh.err")
	assert.Equal(t, m.sh(0, "cd testdata && ls quiet.* && cat quiet.golden two.golden"), "quiet.golden\nquiet.sh\n<$HOME> $HOME \\$HOME")
	for script, why := range map[string]string{
		"exit 1":                          "the status went from 0 to 1",
		"echo $$":                         "two runs differ",
		"kill -SEGV $$":                   "SIGSEGV",
		"#{ steps = [{}, {}] }":           "`steps` cannot be honoured",
		`#{ cases = [{ name = "one" }] }`: "`cases` cannot be honoured",
	} {
		m.write("testdata/quiet.sh", script)
		m.sh(1, test+"-update", why)
		assert.Equal(t, m.sh(0, "cat testdata/quiet.golden; ls testdata/status 2>/dev/null || true"), "")
	}

	m.sh(1, "echo echo more > testdata/same.sh; ln -s same.sh testdata/same.golden; "+test+"-update", "is the case's input")
	m.sh(0, "rm testdata/same.*")

	// An orphan is pruned, unless a file is left that may be its case.
	m.sh(1, "rm testdata/quiet.sh; mv testdata/bytes.sh testdata/bytes.SH; "+test, "quiet.golden: orphan", "bytes.golden: orphan")
	assert.Assert(t, !strings.Contains(m.sh(1, test+"-gate.prune >/dev/null; ls testdata; exit 1", "bytes.golden"), "quiet"))
	// Nor is an input that a pattern names by mistake.
	m.sh(1, "echo > testdata/in.x.sh; EXIT={stem}.x.sh "+test+"-gate.prune", "may be an input")
	m.sh(0, "test -e testdata/in.x.sh")
}

func TestGotestToolsMovesByItsImport(t *testing.T) {
	const test = `package m
		import ("os"; "testing"; "gotest.tools/v3/assert"; "IMPORT")
		func TestFiles(t *testing.T) {
			word := os.Getenv("WORD")
			golden.Assert(t, word+"\r\n", "dir/a.out", "row %d", 7)
			golden.AssertBytes(t, []byte("dos\r\n"), "../beside")
			assert.Equal(t, string(golden.Get(t, "dir/a.out")), word+"\n")
			t.Log(golden.Path("b"), golden.FlagUpdate())
		}
		func TestComparison(t *testing.T) { assert.Check(t, golden.String(os.Getenv("WORD"), "c.golden")) }`
	m := newModule(t, map[string]string{
		"theirs/m_test.go": strings.Replace(test, "IMPORT", "gotest.tools/v3/golden", 1),
		"ours/m_test.go":   strings.Replace(test, "IMPORT", modulePath+"/gatetest/gotesttools/golden", 1),
	})
	m.ownCache()
	m.sh(0, "WORD=old go test ./theirs ./ours -v -update", "testdata/b true")
	m.sh(0, "diff -r -x '*.go' theirs ours && go test -c -o m.test ./ours && cd ours && WORD=old ../m.test")
	m.sh(1, "cd ours && WORD=new ../m.test", "m_test.go:5: testdata/dir/a.out:1: the result differs", "row 7", "FAIL: TestComparison")
	m.sh(1, "cd ours && WORD= ../m.test -test.run Comparison -update", "is not empty, but the result is")
	m.sh(1, "cd ours && WORD=other ../m.test -test.run Comparison", "-run '^TestComparison$'")
	m.sh(0, "go tool tri review --accept TestComparison; cat ours/testdata/c.golden", "other")
}
