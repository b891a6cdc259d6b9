package change_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
)

// pairs is the Editor of a file whose parts are lines of NAME=text, in the order of their names.
type pairs struct{}

func (pairs) Parts(_ string, content []byte) (map[string]change.Part, error) {
	parts := map[string]change.Part{}
	for line := range strings.Lines(string(content)) {
		name, text, ok := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		if !ok {
			return nil, fmt.Errorf("%q is no pair", name)
		}
		parts[name] = change.Part{Text: text}
	}
	return parts, nil
}

func (p pairs) Write(path string, content []byte, edits []change.Edit) (out []byte, err error) {
	parts, err := p.Parts(path, content)
	if err != nil {
		return nil, err
	}
	for _, e := range edits {
		parts[e.Part] = change.Part{Text: e.New}
		if e.Delete {
			delete(parts, e.Part)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		out = fmt.Appendf(out, "%s=%s\n", name, parts[name].Text)
	}
	return out, nil
}

func digest(text string) string { return change.Part{Text: text}.Digest() }

// absent stands for the content of a file that does not exist.
const absent = "(absent)"

func write(t *testing.T, path, content string) string {
	t.Helper()
	if content != absent {
		assert.NilError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		assert.NilError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return absent
	}
	assert.NilError(t, err)
	return string(content)
}

func needsLinks(t *testing.T) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs links")
	}
}

func TestApply(t *testing.T) {
	set := func(part, old, text string) change.Edit { return change.Edit{Part: part, Old: old, New: text} }
	removeA := change.Edit{Part: "a", Old: digest("1"), Delete: true}
	stale := change.ErrStale.Error()
	for _, c := range []struct {
		name, before string
		edits        []change.Edit
		after, err   string
	}{
		{"a new file in a new directory", absent, []change.Edit{set("a", "", "1")}, "a=1\n", ""},
		{"one part of two", "a=1\nb=2\n", []change.Edit{set("b", digest("2"), "3")}, "a=1\nb=3\n", ""},
		{"a part goes", "a=1\nb=2\n", []change.Edit{removeA}, "b=2\n", ""},
		{"the file goes with its last part", "a=1\n", []change.Edit{removeA}, absent, ""},
		{"another run has written the same", "a=2\n", []change.Edit{set("a", digest("1"), "2")}, "a=2\n", ""},
		{"edited since", "a=9\n", []change.Edit{set("a", digest("1"), "2")}, "a=9\n", stale},
		{"added since", "a=9\n", []change.Edit{set("a", "", "2")}, "a=9\n", stale},
		{"removed since", absent, []change.Edit{set("a", digest("1"), "2")}, absent, stale},
		{"edited before its removal", "a=9\n", []change.Edit{removeA}, "a=9\n", stale},
		{"all or none", "a=1\nb=9\n", []change.Edit{removeA, set("b", digest("2"), "3")}, "a=1\nb=9\n", stale},
		{"a file that cannot be parsed", "junk\n", []change.Edit{set("a", "", "1")}, "junk\n", `"junk" is no pair`},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := write(t, filepath.Join(t.TempDir(), "dir", "f"), c.before)
			for i := range c.edits {
				c.edits[i].Path = path
			}
			err := change.Apply(pairs{}, c.edits)
			if c.err == "" {
				assert.NilError(t, err)
			} else {
				assert.Error(t, err, c.err)
			}
			assert.Equal(t, read(t, path), c.after)
		})
	}
}

func TestApplyLosesNothingThatOthersWriteAtOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	var writers sync.WaitGroup
	var want strings.Builder
	for name := range strings.SplitSeq("abcdefghijkl", "") {
		want.WriteString(name + "=1\n")
		writers.Go(func() { assert.Check(t, change.Apply(pairs{}, []change.Edit{{Path: path, Part: name, New: "1"}})) })
	}
	writers.Wait()
	assert.Equal(t, read(t, path), want.String())
}

// More writers than one lock of the directory serves.
func TestApplyLosesNothingInABusyDirectory(t *testing.T) {
	dir := t.TempDir()
	const files, parts = 40, 20
	path := func(file int) string { return filepath.Join(dir, fmt.Sprint("f", file)) }
	var writers sync.WaitGroup
	for i := range files * parts {
		edit := change.Edit{Path: path(i / parts), Part: fmt.Sprint(i % parts), New: "1"}
		writers.Go(func() { assert.Check(t, change.Apply(pairs{}, []change.Edit{edit})) })
	}
	writers.Wait()
	for file := range files {
		assert.Equal(t, strings.Count(read(t, path(file)), "=1\n"), parts)
	}
}

// The system is the oracle: what is written must be what a read through the link then gives.
func TestALinkThatClimbsOutOfALinkedDirectory(t *testing.T) {
	needsLinks(t)
	for _, apply := range []func(change.Editor, []change.Edit) error{change.Apply, new(change.Ledger).Apply} {
		dir := t.TempDir()
		link := filepath.Join(dir, "link")
		assert.NilError(t, errors.Join(os.MkdirAll(dir+"/real/deep", 0o777), os.Symlink("real/deep", dir+"/way"),
			os.Symlink("way/../file", link)))
		assert.NilError(t, apply(pairs{}, []change.Edit{{Path: link, Part: "b", New: "2"}}))
		_, err := os.Stat(link)
		assert.NilError(t, err)
		_, err = os.Stat(dir + "/file")
		assert.ErrorIs(t, err, os.ErrNotExist)
	}
}

func TestApplyKeepsALinkAndClearsAbandonedDrafts(t *testing.T) {
	needsLinks(t)
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	target, draft := write(t, filepath.Join(dir, "f"), "a=1\n"), write(t, filepath.Join(dir, ".trigate-1.tmp"), "a=")
	assert.NilError(t, os.Symlink(target, link))
	assert.NilError(t, change.Apply(pairs{}, []change.Edit{{Path: link, Part: "b", New: "2"}}))
	assert.Equal(t, read(t, target), "a=1\nb=2\n")
	leadsTo, err := os.Readlink(link)
	assert.NilError(t, err)
	assert.Equal(t, leadsTo, target)
	assert.Equal(t, read(t, draft), absent)
}

func TestWholeFileTellsAnEmptyFileFromNone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	apply := func(edits ...change.Edit) error { return change.Apply(change.WholeFile{}, edits) }
	assert.NilError(t, apply(change.Edit{Path: path}))
	assert.Equal(t, read(t, path), "")
	assert.ErrorIs(t, apply(change.Edit{Path: path, New: "x"}), change.ErrStale)

	fill := change.Edit{Path: path, Old: digest(""), New: "\xff\r\n"}
	assert.ErrorContains(t, apply(fill, fill), "takes one edit")
	assert.ErrorContains(t, apply(change.Edit{Path: path, Part: "a"}), "has no parts")
	assert.NilError(t, apply(fill))
	assert.Equal(t, read(t, path), fill.New)
	assert.NilError(t, apply(change.Edit{Path: path, Old: digest(fill.New), Delete: true}))
	assert.Equal(t, read(t, path), absent)
}

func TestAWholeEditCanBeTakenBack(t *testing.T) {
	path, text := filepath.Join(t.TempDir(), "f"), []byte("text")
	assert.NilError(t, change.Apply(change.WholeFile{}, []change.Edit{change.WholeEdit(path, nil, text)}))
	assert.Equal(t, read(t, path), "text")
	assert.NilError(t, change.Apply(change.WholeFile{}, []change.Edit{change.WholeEdit(path, text, nil)}))
	assert.Equal(t, read(t, path), absent)
}

func TestAnEditThatCannotBeMadeIsAnError(t *testing.T) {
	file := write(t, filepath.Join(t.TempDir(), "f"), "mine")
	err := change.Apply(change.WholeFile{}, []change.Edit{{Path: filepath.Join(file, "below"), New: "x"}})
	assert.Assert(t, err != nil)
	assert.Equal(t, read(t, file), "mine")
}

func TestADirectoryIsNotReplaced(t *testing.T) {
	err := change.Apply(change.WholeFile{}, []change.Edit{{Path: t.TempDir(), New: "x"}})
	assert.ErrorContains(t, err, "is not a plain file")
}

// Pending changes store these digests, so the values must stay. They are from sha256sum.
func TestDigests(t *testing.T) {
	const ofTwoLines = "7e18f737311b2dc3b2f269dd78396b0351f14fb66efa879f768cb23181883c78"
	for _, saved := range []string{"a\nb", "a\nb\n", "a\r\nb\r\n", "\uFEFFa\nb\n"} {
		assert.Equal(t, change.SourceDigest([]byte(saved)), ofTwoLines, "%q", saved)
	}
	assert.Assert(t, change.SourceDigest([]byte("a\nb\n\n")) != ofTwoLines)

	const ofPart = "2e602028b6c8068b748d2da6567d70b091a589b6e133a0be0e695a4c9e0798ef" // of "2 abc"
	assert.Equal(t, change.Part{Text: "ab", Context: "c", Line: 7}.Digest(), ofPart)
	assert.Assert(t, change.Part{Text: "a", Context: "bc"}.Digest() != ofPart)
}
