// Package unused is tri unused, which lists the golden files and transcripts that no test opens.
//
// A file counts as read if the test binary opens or embeds it. So what only a child process reads, or
// TestMain before m.Run, is listed, and so may be what is read after TestMain has changed directory.
// A test file that a build constraint leaves out counts as a skipped test.
package unused

import (
	"cmp"
	"context"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"github.com/trigate/trigate/internal/cli/app"
	"github.com/trigate/trigate/internal/result/render"
	"github.com/trigate/trigate/internal/result/verdict"
	"github.com/trigate/trigate/internal/sys/disk"
)

// usualNames are those of golden files and transcripts, as globs from testdata.
var usualNames = []string{
	"**/*.{golden,expected,snap,approved,want,out,stdout,stderr,exit}",
	"**/*[._-]{golden,expected,approved}.*",
	"**/{golden,goldens,expected,__snapshots__}/**",
	"**/{golden,expected}{,.*}",
}

// Command returns tri unused.
func Command(a *app.App) *cobra.Command {
	var globs []string
	cmd := &cobra.Command{
		Use:   "unused [PACKAGE...]",
		Short: "List the golden files and transcripts that no test opens",
		Long: `Runs the tests of the packages, by default ./..., and lists the golden files and
transcripts below testdata that none of them opened, whatever library they use.
It deletes nothing.

It exits 1 if there are any, or if a test fails. If a test that might have opened
one was skipped, it holds, and exits 2.`,
		Example: `  tri unused
  tri unused ./internal/... --match '**/*.json'`,
		RunE: a.Action(func(cmd *cobra.Command, patterns []string) (int, error) {
			for _, glob := range globs {
				if glob == "" || !doublestar.ValidatePattern(glob) {
					return 0, app.Usagef("--match: %q is not a valid glob", glob)
				}
			}
			if len(globs) == 0 {
				globs = usualNames
			}
			if len(patterns) == 0 {
				patterns = []string{"./..."}
			}
			ctx, done := app.Interruptible(cmd.Context())
			defer done()
			v, err := find(ctx, a.Stdout, patterns, globs)
			if err != nil {
				return 0, app.Printable(err)
			}
			return v.Exit(), nil
		}),
	}
	cmd.Flags().StringArrayVar(&globs, "match", nil,
		"look at the files that match this `glob` from testdata, in place of the usual names; may be repeated")
	return cmd
}

func find(ctx context.Context, w io.Writer, patterns, globs []string) (verdict.Verdict, error) {
	runs, err := runTests(ctx, patterns)
	if err != nil {
		return verdict.Fail, err
	}
	r := findings{verdict: verdict.Pass, doubts: map[string]bool{}}
	opened := map[string]bool{}
	for _, run := range runs {
		maps.Copy(opened, run.opened)
		if run.failure != "" {
			r.verdict = verdict.Fail
			r.failures = append(r.failures, "FAIL: "+run.ImportPath+": "+run.failure+", so nothing is said of its files")
		}
	}
	for dir, readers := range readersByDir(runs, patterns) {
		if err := r.examine(dir, readers, globs, opened); err != nil {
			return verdict.Fail, err
		}
	}
	_, err = io.WriteString(w, render.Printable(r.String()))
	return r.verdict, err
}

// readersByDir returns each directory testdata, with the packages whose tests may read it: its own,
// and those that were seen to. If it has none with tests, that is any of them.
func readersByDir(runs []*run, patterns []string) map[string][]*run {
	readers := map[string][]*run{}
	tested := slices.DeleteFunc(slices.Clone(runs), func(r *run) bool { return !r.hasTests() })
	for _, r := range runs {
		dir := resolved(filepath.Join(r.Dir, "testdata"))
		readers[dir] = tested
		if r.hasTests() {
			readers[dir] = []*run{r}
		}
	}
	for _, dir := range looseDirs(patterns) {
		if _, isKnown := readers[dir]; !isKnown {
			readers[dir] = tested
		}
	}
	for _, r := range tested {
		for file := range r.opened {
			before, _, _ := strings.Cut(file, string(filepath.Separator)+"testdata"+string(filepath.Separator))
			dir := filepath.Join(before, "testdata")
			if readers[dir] != nil && !slices.Contains(readers[dir], r) {
				readers[dir] = append(slices.Clip(readers[dir]), r)
			}
		}
	}
	return readers
}

// looseDirs returns the directories testdata under patterns such as ./... that have no Go file beside them.
func looseDirs(patterns []string) (dirs []string) {
	for _, pattern := range patterns {
		top, isTree := strings.CutSuffix(pattern, "/...")
		if !isTree || !build.IsLocalImport(top) {
			continue
		}
		// The go command has reported what cannot be read.
		_ = filepath.WalkDir(top, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() || dir == top {
				return nil //nolint:nilerr // as above
			}
			name := entry.Name()
			beside, _ := fs.Glob(os.DirFS(filepath.Dir(dir)), "*.go") // the pattern is valid
			if name == "testdata" && beside == nil {
				dirs = append(dirs, resolved(dir))
			}
			_, noModule := os.Stat(filepath.Join(dir, "go.mod"))
			isPassedOver := name[0] == '.' || name[0] == '_' || name == "vendor" || name == "node_modules"
			if name == "testdata" || isPassedOver || noModule == nil {
				return fs.SkipDir
			}
			return nil
		})
	}
	return dirs
}

// resolved returns an absolute path without links, as far as it exists.
func resolved(path string) string {
	if resolved, err := disk.Real(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

type findings struct {
	verdict           verdict.Verdict
	unused, failures  []string
	doubts            map[string]bool // why a file that was not opened may be in use
	examined, inDoubt int
}

// examine judges the files of one directory testdata.
func (r *findings) examine(dir string, readers []*run, globs []string, opened map[string]bool) error {
	// 1. A test that failed may have stopped before it came to its files.
	if slices.ContainsFunc(readers, func(reader *run) bool { return reader.failure != "" }) {
		return nil
	}
	var left []string
	names, err := doublestar.Glob(os.DirFS(dir), "**", doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	for _, name := range names {
		matches := func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }
		file := filepath.Join(dir, name)
		info, statErr := os.Stat(file)
		if !slices.ContainsFunc(globs, matches) || filepath.Base(name)[0] == '.' || (statErr == nil && info.IsDir()) {
			continue
		}
		r.examined++
		if !opened[resolved(file)] {
			shown, _ := filepath.Rel(resolved("."), file) // on another drive there is only the whole path
			left = append(left, cmp.Or(shown, file))
		}
	}
	// 2. If every file was opened, no test that did not run could change that.
	if err != nil || len(left) == 0 {
		return err
	}
	// 3. Otherwise each of them might have opened the rest.
	var doubts []string
	for _, reader := range readers {
		for _, what := range reader.notRun {
			doubts = append(doubts, reader.ImportPath+": "+what)
		}
	}
	if doubts == nil {
		r.verdict, r.unused = verdict.Fail, append(r.unused, left...)
		return nil
	}
	r.verdict, r.inDoubt = verdict.Worse(r.verdict, verdict.Hold), r.inDoubt+len(left)
	for _, doubt := range doubts {
		r.doubts[verdict.HoldLine(doubt)] = true
	}
	return nil
}

func (r *findings) String() string {
	summary := fmt.Sprintf("%s: %d of %s unused", r.verdict, len(r.unused), render.Count(r.examined, "file"))
	if r.inDoubt > 0 {
		summary += fmt.Sprintf("; %d more may be, or may belong to what did not run", r.inDoubt)
	}
	slices.Sort(r.unused)
	lines := slices.Concat(r.unused, r.failures, slices.Sorted(maps.Keys(r.doubts)), []string{summary})
	return strings.Join(lines, "\n") + "\n"
}
