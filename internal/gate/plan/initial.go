package plan

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const initialPlan = `# tri gate runs these checks. A leaf reruns when any file changes that git
# tracks or does not ignore.
#{
    u16 schemaVersion = 1
    memoryCeiling = 4GiB
    timeout = 30m
    leaves = [
        { name = "unit", claim = "the tests pass",%[1]s
          command = ["go", "test", "-json", "./..."], report = "go-test-json" },
        { name = "vet", claim = "go vet finds nothing",%[1]s
          command = ["go", "vet", "./..."] },
        { name = "format", claim = "gofmt would change nothing",%[1]s
          command = %[2]s, quiet = true },
    ]
}
`

// gofmt has no flag to leave out the directories that go ignores, whose files are often odd on purpose.
const (
	formatAll      = `["gofmt", "-l", "."]`
	formatPackages = "[\"sh\", \"-c\", `find . \\( -name testdata -o -name vendor -o -name '[._]?*' \\) -prune -o -name '*.go' -exec gofmt -l {} +`]"
)

// Initial returns a first plan for the Go module in the directory module. The
// plan is to lie in planDir. Both paths are absolute.
func Initial(module, planDir string) (string, error) {
	relative, err := filepath.Rel(planDir, module)
	if err != nil {
		return "", err
	}
	var dir string
	if relative != "." {
		dir = " dir = " + strconv.Quote(filepath.ToSlash(relative)) + ","
	}
	format := formatAll
	if hasIgnoredGoFiles(module) {
		format = formatPackages
	}
	return fmt.Sprintf(initialPlan, dir, format), nil
}

func hasIgnoredGoFiles(module string) (found bool) {
	// What cannot be read is for gofmt to report.
	_ = fs.WalkDir(os.DirFS(module), ".", func(name string, entry fs.DirEntry, _ error) error {
		if name == ".git" && entry.IsDir() {
			return fs.SkipDir
		}
		for element := range strings.SplitSeq(name, "/") {
			ignored := element == "testdata" || element == "vendor" || element[0] == '_' || element[0] == '.'
			if ignored && strings.HasSuffix(name, ".go") {
				found = true
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}
