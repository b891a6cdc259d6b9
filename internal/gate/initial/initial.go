// Package initial writes a first plan for the Go modules of a repository.
package initial

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The ceiling is above the one at which a case or a mutant is ended by default. Were they equal,
// chance would decide whether a runaway mutant is hung or fails the whole leaf.
const frame = `# tri gate runs these checks. A leaf reruns when any file changes that git
# tracks or does not ignore.
#{
    u16 schemaVersion = 1
    memoryCeiling = 6GiB
    timeout = 30m
    leaves = [
%s    ]
}
`

// The ends of the leaves. gofmt has no flag to leave out the directories that go
// ignores, whose files are often odd on purpose.
const (
	test           = `["go", "test", "-json", "./..."], report = "go-test-json"`
	testIfAny      = `["go", "test", "./..."]`
	vet            = `["go", "vet", "./..."]`
	formatAll      = `["gofmt", "-l", "."], quiet = true`
	formatPackages = `["sh", "-c", ` +
		"`find . \\( -name testdata -o -name vendor -o -name '[._]?*'%s \\) -prune -o -name '*.go' -exec gofmt -l {} +`" +
		`%s], quiet = true`
)

var findEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// format returns the end of the leaf that checks the project's own Go files at or below dir.
func format(dir string) string {
	// The paths are arguments of the shell, so that it takes none of them for code.
	var pruned strings.Builder
	for _, name := range goSubmodules(dir) {
		fmt.Fprintf(&pruned, `, "-o", "-path", %q`, "./"+findEscaper.Replace(name))
	}
	if pruned.Len() > 0 {
		return fmt.Sprintf(formatPackages, ` "$@"`, `, "sh"`+pruned.String())
	}
	if hasGoFile(dir, isIgnored) {
		return fmt.Sprintf(formatPackages, "", "")
	}
	return formatAll
}

// Plan returns the text of a plan that is to lie in planDir, an absolute path without links.
func (p *Project) Plan(planDir string) (string, error) {
	w := writer{project: p, planDir: planDir, taken: map[string]bool{}}
	for _, m := range p.modules {
		command := test
		if len(p.modules) > 1 && !m.hasTests {
			w.text.WriteString("        # A report without a test fails. Add -json and the report with this module's first test.\n")
			command = testIfAny
		}
		w.leaf("unit", "the tests pass", m, len(p.modules) > 1, command)
		w.leaf("vet", "go vet finds nothing", m, len(p.modules) > 1, vet)
	}
	// gofmt knows nothing of modules, so one leaf serves all that lie in plain sight.
	trees := []module{{dir: p.Dir}}
	for _, m := range p.modules {
		if !isVisible(m.dir, p.Dir) {
			trees = append(trees, module{dir: m.dir})
		}
	}
	for _, m := range trees {
		w.leaf("format", "gofmt would change nothing", m, len(trees) > 1, format(m.dir))
	}
	return fmt.Sprintf(frame, &w.text), w.err
}

type writer struct {
	project *Project
	planDir string
	taken   map[string]bool // the names of leaves
	text    strings.Builder
	err     error
}

var notInName = regexp.MustCompile(`[^\pL\pN_]+`)

// leaf writes a leaf of a kind. If there are several, the kind is their group.
func (w *writer) leaf(kind, claim string, m module, several bool, command string) {
	keys := fmt.Sprintf("name = %q, claim = %q,", kind, claim)
	if several {
		keys = fmt.Sprintf("name = %q, groups = [%q], claim = %q,", w.name(kind, m), kind, claim)
	}
	if dir := w.relative(w.planDir, m.dir); dir != "." {
		keys += " dir = " + strconv.Quote(dir) + ","
	}
	if m.outsideWork {
		keys += ` env = { GOWORK = "off" },`
	}
	fmt.Fprintf(&w.text, "        { %s\n          command = %s },\n", keys, command)
}

func (w *writer) name(kind string, m module) string {
	place := strings.Trim(notInName.ReplaceAllString(w.relative(w.project.Dir, m.dir), "-"), "-")
	if place == "" {
		place = "root"
	}
	name := kind + "-" + place
	for n := 2; w.taken[name]; n++ {
		name = fmt.Sprint(kind, "-", place, "-", n)
	}
	w.taken[name] = true
	return name
}

func (w *writer) relative(from, to string) string {
	path, err := filepath.Rel(from, to)
	if err != nil {
		w.err = err
	}
	return filepath.ToSlash(path)
}
