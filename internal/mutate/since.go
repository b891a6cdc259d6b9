package mutate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trigate/trigate/internal/sys/proc"
	"github.com/trigate/trigate/internal/sys/tool"
)

// changedLines are the lines of a file that a change adds or alters.
type changedLines struct {
	all   bool
	lines map[int]bool
}

func (c *changedLines) touch(m *Mutant) bool {
	for line, last := m.Line, m.LastLine(); line <= last; line++ {
		if c.all || c.lines[line] {
			return true
		}
	}
	return false
}

// changes are what is new since a commit.
type changes struct {
	of     map[*Source]*changedLines // a source that has no new line is not in it
	others []string                  // the changed files of code that are no sources
}

// isTestName matches the paths of tests and their data.
var isTestName = regexp.MustCompile(`_test\.(go|tri)$|(^|/)(_test|testdata)/`).MatchString

// changedSince compares the files, as they are on disk, with the merge base of HEAD
// and revision.
func changedSince(ctx context.Context, revision string, sources []*Source) (*changes, error) {
	top, err := Git(ctx, "", "rev-parse", "--show-toplevel")
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return nil, err
	}
	base, err := MergeBase(ctx, revision)
	if err != nil {
		return nil, err
	}
	// The flags overrule any configuration that would hide a line or change the format.
	patch, err := Git(ctx, top, "diff", "--unified=0", "--text", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv",
		"--src-prefix=a/", "--dst-prefix=b/", "--submodule=short", base, "--", "*.go", "*.tri")
	if err != nil {
		return nil, err
	}
	index, err := Git(ctx, top, "ls-files", "-v", "-z", "--cached", "--others", "--exclude-standard", "--", "*.go", "*.tri")
	if err != nil {
		return nil, err
	}
	added := addedLines(patch)
	// The tag H is of a tracked file that git has not been told to overlook.
	compared, changed := map[string]bool{}, map[string]bool{}
	for entry := range strings.SplitSeq(index, "\x00") {
		tag, name, _ := strings.Cut(entry, " ")
		compared[name] = tag == "H"
		if (tag == "?" || len(added[name]) > 0) && !isTestName(name) {
			changed[name] = true
		}
	}

	c := &changes{of: map[*Source]*changedLines{}}
	for _, s := range sources {
		name, err := filepath.Rel(top, s.Resolved)
		if err != nil || !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%s is outside the repository %s", s.Path, top)
		}
		name = filepath.ToSlash(name)
		switch {
		case !compared[name]: // nothing shows that any line of it is old
			c.of[s] = &changedLines{all: true}
		case len(added[name]) > 0:
			c.of[s] = &changedLines{lines: added[name]}
		}
		delete(changed, name)
	}
	c.others = slices.Sorted(maps.Keys(changed))
	return c, nil
}

// MergeBase returns the newest commit that revision and HEAD have in common.
func MergeBase(ctx context.Context, revision string) (string, error) {
	commit, err := Git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if tool.FailureOf(err) != nil {
		return "", errors.New("git knows no such commit; in CI, fetch it first")
	} else if err != nil {
		return "", err
	}
	base, err := Git(ctx, "", "merge-base", commit, "HEAD")
	if tool.FailureOf(err) != nil {
		return "", errors.New("it has no merge base with HEAD; if this clone is shallow, fetch more history")
	}
	return base, err
}

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)

// addedLines returns the numbers of the lines that a patch adds, by file.
func addedLines(patch string) map[string]map[int]bool {
	files := map[string]map[int]bool{}
	var added map[int]bool
	next, inHeader := 0, false
	for line := range strings.SplitSeq(patch, "\n") {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			inHeader = true
		case inHeader && strings.HasPrefix(line, "+++ "):
			// git ends a name that contains a space with a tab, and quotes an unusual one.
			name := strings.TrimSuffix(line[len("+++ "):], "\t")
			if unquoted, err := strconv.Unquote(name); err == nil {
				name = unquoted
			}
			added = map[int]bool{}
			files[strings.TrimPrefix(name, "b/")] = added
		case hunkHeader.MatchString(line):
			inHeader = false
			next, _ = strconv.Atoi(hunkHeader.FindStringSubmatch(line)[1])
		case !inHeader && strings.HasPrefix(line, "+"):
			added[next] = true
			next++
		case !inHeader && (line == "" || line[0] == ' '): // context, which configuration can bring back
			next++
		}
	}
	return files
}

// Git runs git so that the user's settings cannot change which files a pattern names.
func Git(ctx context.Context, dir string, args ...string) (string, error) {
	// With GIT_LITERAL_PATHSPECS set, *.go would match nothing, and nothing would have changed.
	env := append(proc.Environ(), "GIT_LITERAL_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0")
	return tool.Git(ctx, dir, env, append([]string{"-c", "core.quotePath=true"}, args...)...)
}
