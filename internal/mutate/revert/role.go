package revert

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trigate/trigate/internal/mutate"
)

// A Role is what a file is to a change.
type Role int

// The roles.
const (
	Source Role = iota // is put back
	Prose              // is put back, but asks for no test
	Test               // stays: a test, a case, an expectation, or what one reads
)

var (
	testFile    = regexp.MustCompile(`_test\.(go|tri)$|(^|/)_test/|\.(expected|golden|tape|txtar|snap)$`)
	triModule   = regexp.MustCompile(`(^|/)a/.*\.tri$`)
	testdata    = regexp.MustCompile(`(^|/)testdata/`)
	builtFile   = regexp.MustCompile(`\.(go|tri)$|(^|/)(go\.(mod|sum|work|work\.sum)$|vendor/)`)
	testWord    = regexp.MustCompile(`(?i)(^|[/._-])(tests?|testcases|fixtures?|goldens?|expected|snapshots?)([/._-]|$)`)
	consoleCase = regexp.MustCompile("(?m)^[ >]*(```+|~~~+) *console")
	programFile = regexp.MustCompile(`\.(sh|bash|py|rb|pl|js|mjs|ts|lua|awk|jq|c|cc|cpp|h|s|S|rs|java)$`)
	proseFile   = regexp.MustCompile(`(?i)\.(md|markdown|rst|adoc|png|jpe?g|gif|svg)$|(^|/)\.|^docs?/|` +
		`(^|/)(readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|codeowners)(\.txt)?$`)
)

// classify gives each file its role.
func (c *Change) classify(ctx context.Context, keep []string) (err error) {
	c.index, err = c.readIndex(ctx)
	if err != nil {
		return err
	}
	transcripts := c.transcripts()
	current, _ := os.Getwd()
	current, _ = filepath.EvalSymlinks(current)
	for _, f := range c.Files {
		typed, _ := filepath.Rel(current, f.Old.Path)
		isKept := slices.ContainsFunc(keep, func(glob string) bool { return mutate.MatchGlob(glob, typed) })
		// Outside testdata, a Go file beside a transcript is more likely what made it than a case.
		isCase := transcripts[stem(f.Old.Path)] && path.Ext(f.Name) != ".go"
		f.Role = Test
		if !isKept && !isCase {
			f.Role = c.roleOf(f)
		}
	}
	c.keepHelpers(c.index.seemsTestHelper)
	return nil
}

// For returns the change as the Go tests in dir see it. If they are those of the code beside them, another
// package that only tests import serves them, whatever it is called. To its own tests it is the code to
// prove, as it may be to a directory that has nothing but tests.
func (c *Change) For(dir string) *Change {
	own, _ := filepath.Rel(c.Top, dir) // both are absolute
	own = filepath.ToSlash(own)
	if !c.index.hasCode[own] {
		return c
	}
	seen := &Change{Top: c.Top, index: c.index}
	for _, f := range c.Files {
		copied := *f
		seen.Files = append(seen.Files, &copied)
	}
	seen.keepHelpers(func(other string) bool { return other != own && c.index.servesTests(other) })
	return seen
}

// keepHelpers keeps the packages that seem to serve tests, unless they are all the source that has changed.
// They are then what there is to prove, and to keep them would be a pass.
func (c *Change) keepHelpers(isHelper func(dir string) bool) {
	sources := c.With(Source)
	helpers := slices.DeleteFunc(slices.Clone(sources), func(f *File) bool {
		return path.Ext(f.Name) != ".go" || !isHelper(path.Dir(f.Name))
	})
	if len(helpers) == len(sources) {
		return
	}
	for _, f := range helpers {
		f.Role = Test
	}
}

// roleOf must err towards Test: a test that fails for want of its own input would seem to prove the change.
func (c *Change) roleOf(f *File) Role {
	name := f.Name
	// 1. What Go and trigate take for a test is one. A project's modules may lie in testdata.
	// So is a package that only serves tests, which would fail with its old version.
	if path.Ext(name) == ".go" && c.index.isTestHelper(path.Dir(name)) {
		return Test
	}
	if testFile.MatchString(name) || testdata.MatchString(name) && !triModule.MatchString(name) {
		return Test
	}
	// 2. What is compiled in is source, whatever it is called.
	if builtFile.MatchString(name) || c.index.embeds(name) {
		return Source
	}
	// 3. Other files go by their names, and Markdown by its console cases.
	content, _ := os.ReadFile(f.Old.Path)
	if testWord.MatchString(name) || path.Ext(name) == ".md" && consoleCase.Match(content) {
		return Test
	}
	// 4. What only tests name is their input, unless it is a program that they were running before.
	isProgram := programFile.MatchString(name) || f.Old.Mode&0o100 != 0 || strings.HasPrefix(string(content), "#!")
	if c.index.onlyTestsName(f) && (f.Old.Absent || !isProgram) {
		return Test
	}
	if proseFile.MatchString(name) && !isProgram {
		return Prose
	}
	return Source
}

// stem returns a path without its extension, and without the variant of a transcript.
func stem(name string) string {
	bare, isTranscript := strings.CutSuffix(name, ".expected")
	if !isTranscript {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	if at := strings.LastIndexAny(bare, `@/\`); at >= 0 && bare[at] == '@' {
		return bare[:at]
	}
	return bare
}

// transcripts returns the stems of those that lie beside a changed file, or once did.
func (c *Change) transcripts() map[string]bool {
	stems, listed := map[string]bool{}, map[string]bool{}
	for _, f := range c.Files {
		paths := []string{f.Old.Path}
		if dir := filepath.Dir(f.Old.Path); !listed[dir] {
			listed[dir] = true
			entries, _ := os.ReadDir(dir) // it may be gone
			for _, entry := range entries {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		for _, path := range paths {
			if strings.HasSuffix(path, ".expected") {
				stems[stem(path)] = true
			}
		}
	}
	return stems
}
