package e2e

import (
	"runtime"
	"strings"
	"testing"
)

const embedder = `package main

import (
	"embed"
	"fmt"
	"io/fs"
)

//go:embed assets
var assets embed.FS

func main() {
	files, _ := fs.Glob(assets, "assets/*/*")
	fmt.Println("one", files)
}
`

// saver runs the command in $SAVE as an editor might, once the cases have run:
// before the suite ends, or in a later test.
const saver = `
func save(when string) {
	if os.Getenv("WHEN") == when {
		exec.Command("sh", "-c", os.Getenv("SAVE")).Run()
	}
}
func during(inv *gatetest.Invocation) error { inv.Cleanup(func() { save("during") }); return nil }
func TestLater(t *testing.T) {
	save("later")
	// Stay alive until the edit has been seen, which shows in the test log.
	log := flag.Lookup("test.testlogfile").Value.String()
	for i := 0; os.Getenv("WHEN") == "later" && i < 300; i++ {
		os.Getenv(strings.Repeat("x", 4096))
		if exec.Command("grep", "-q", "^open .*/[.][.]/.*testlog", log).Run() == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
}`

func TestCacheServesNoStalePass(t *testing.T) {
	long(t)
	files := map[string]string{
		"gate_test.go": testFile(`Runtime: gatetest.Build("./tool"), Setup: during`,
			`"flag"`, `"os"`, `"os/exec"`, `"strings"`, `"time"`) + saver,
		"tool/main.go":               embedder,
		"tool/assets/a/a.txt":        "",
		"tool/assets/empty/.gitkeep": "",
		"testdata/x.tri":             "",
		"testdata/x.expected":        "exit=0\n-- stdout --\none [assets/a/a.txt]\n",
	}
	m := newModule(t, files)
	restore := func() {
		for name, content := range files {
			m.write(name, content)
		}
	}
	m.write("go.mod", read(t, m.dir, "go.mod")) // dated back
	m.write("go.sum", read(t, m.dir, "go.sum"))
	m.expect(false, 0, "go test .")
	m.expect(true, 0, "go test .")

	// Each edit is dated back, as if the test had gone on for long after it.
	edit := func(name string) string {
		return "text=$(sed s/one/two/ " + name + "); echo \"$text\" > " + name + "; touch -t 200101010101 " + name
	}
	for _, c := range []struct{ when, save, want string }{
		{"during", edit("tool/main.go"), "+two"},
		{"later", edit("testdata/x.expected"), "-two"},
		{"during", "rm testdata/x.expected", "x.expected"},
	} {
		if runtime.GOOS == "windows" {
			break // a time that was set back cannot be told there
		}
		test := "WHEN=" + c.when + " SAVE='" + c.save + "' go test ."
		m.expect(false, 0, test)
		m.expect(false, 1, test, c.want)
		restore()
	}

	m.expect(false, 0, "go test .")
	m.write("tool/assets/empty/new.txt", "")
	m.expect(false, 1, "go test .", "assets/empty/new.txt")
	m.sh(0, "rm tool/assets/empty/new.txt")

	const pinned = "find . -exec touch -t 200101010101 {} + && go test ."
	m.expect(false, 0, pinned)
	m.write("tool/main.go", strings.Replace(embedder, "one", "two", 1))
	m.expect(false, 1, pinned, "+two")
}
