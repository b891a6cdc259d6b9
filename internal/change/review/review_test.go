package review_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/trigate/trigate/internal/change"
	"github.com/trigate/trigate/internal/change/review"
	"github.com/trigate/trigate/internal/format/beside"
	"github.com/trigate/trigate/internal/format/script"
)

const sample = "../testdata/v1"

var formats = map[string]review.Format{
	beside.Name:        {Editor: beside.Editor{}, Divide: beside.Divide, Suffixes: []string{beside.Ext}},
	change.WholeFormat: {Editor: change.WholeFile{}, Suffixes: []string{".golden"}},

	script.TranscriptName: {Editor: change.WholeFile{}, Divide: script.DivideTranscript, Suffixes: []string{beside.Ext}},
	script.SectionsName:   {Editor: change.WholeFile{}, Divide: script.DivideSections},
}

// copySample returns options for a copy of the sample, each of whose files has gone through save.
func copySample(t *testing.T, save func([]byte) []byte) review.Options {
	t.Helper()
	dir := t.TempDir()
	assert.NilError(t, os.CopyFS(dir, os.DirFS(sample)))
	for _, glob := range []string{"pending/*", "checkout/testdata/*"} {
		names, _ := filepath.Glob(filepath.Join(dir, glob))
		for _, name := range names {
			assert.NilError(t, os.WriteFile(name, save([]byte(read(t, name))), 0o666))
		}
	}
	return review.Options{
		Checkout:  review.Checkout{Root: filepath.Join(dir, "checkout"), Dir: filepath.Join(dir, "pending")},
		Untrusted: true, Formats: formats,
	}
}

func asItIs(content []byte) []byte { return content }

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	assert.NilError(t, err)
	return string(content)
}

func load(t *testing.T, opts review.Options) (r *review.Review, all []*review.Change) {
	t.Helper()
	r, err := review.Load(opts)
	assert.NilError(t, err)
	for _, g := range r.Groups {
		all = append(all, g.Changes...)
	}
	return r, all
}

func TestVersion1OpensHoweverItIsSaved(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"as it is":        asItIs,
		"CRLF":            func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")) },
		"BOM":             func(b []byte) []byte { return append([]byte("\uFEFF"), b...) },
		"no last newline": func(b []byte) []byte { return bytes.TrimSuffix(b, []byte("\n")) },
	} {
		t.Run(name, func(t *testing.T) {
			opts := copySample(t, save)
			r, all := load(t, opts)
			unflipped, _, err := r.Decide([]string{review.All}, nil)
			assert.NilError(t, err)
			assert.Equal(t, len(unflipped), 2)
			_, err = r.Accept(all)
			assert.NilError(t, err)
			assert.Equal(t, read(t, opts.Root, "testdata", "logo.golden"), "\x89PNG\x00\xff")
			assert.Equal(t, strings.ReplaceAll(read(t, opts.Root, "testdata", "x.expected"), "\r", ""),
				"-- case plain --\nexit=0\n-- stdout --\n[\"new\"]\n-- case flips --\nexit=3\n-- stdout --\n[]\n")
			r, _ = load(t, opts)
			assert.Equal(t, r.Left(), 0, "a change that the file has is no longer pending")
		})
	}
}

func TestAnEditDuringTheReviewMakesAChangeStale(t *testing.T) {
	for file, content := range map[string]string{"x.tri": "print(1)", "x.expected": "-- case plain --\nexit=0\n"} {
		opts := copySample(t, asItIs)
		r, all := load(t, opts)
		assert.NilError(t, os.WriteFile(filepath.Join(opts.Root, "testdata", file), []byte(content), 0o666))
		before := read(t, opts.Root, "testdata", "x.expected")
		accepted, err := r.Accept(all)
		assert.ErrorIs(t, err, change.ErrStale)
		assert.Equal(t, len(accepted), 1)
		assert.Equal(t, read(t, opts.Root, "testdata", "x.expected"), before)
	}
}

func TestAChangeFitsEachStateOfItsSourceThatItLists(t *testing.T) {
	opts := review.Options{Checkout: review.Checkout{Root: t.TempDir()}, Formats: formats}
	store := change.Open(t.TempDir(), opts.Root)
	opts.Dir = store.Dir
	source := filepath.Join(opts.Root, "x.txt")
	edit := change.Edit{Path: filepath.Join(opts.Root, "x.golden"), Format: change.WholeFormat, New: "new", Case: "x"}
	for _, text := range []string{"as it ran", "as rewritten"} {
		edit.Sources = append(edit.Sources, change.Source{Path: source, Digest: change.SourceDigest([]byte(text))})
	}
	assert.NilError(t, store.Save(&edit))
	for text, stale := range map[string]int{"as it ran": 0, "as rewritten": 0, "edited": 1} {
		assert.NilError(t, os.WriteFile(source, []byte(text), 0o666))
		r, _ := load(t, opts)
		assert.Equal(t, len(r.Unusable), stale, text)
		assert.Equal(t, r.Left(), 1)
	}
}

func TestJobsThatDisagreeHaveNeitherResultApplied(t *testing.T) {
	opts := copySample(t, asItIs)
	plain := read(t, opts.Dir, "plain.json")
	for _, c := range []struct {
		twin     string
		unusable int
	}{{plain, 0}, {strings.Replace(plain, `[\"new`, `[\"other`, 1), 1}} {
		assert.NilError(t, os.WriteFile(filepath.Join(opts.Dir, "twin.json"), []byte(c.twin), 0o666))
		r, _ := load(t, opts)
		assert.Equal(t, r.Left(), 3)
		assert.Equal(t, len(r.Unusable), c.unusable)
	}
}

func TestGitAppliesThePatchOfAnyFile(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	opts := review.Options{Checkout: review.Checkout{Root: t.TempDir()}, Formats: formats}
	store := change.Open(t.TempDir(), opts.Root)
	opts.Dir = store.Dir
	files := map[string][2]string{
		"new dir/é.golden": {"", "text\n"}, "empty.golden": {"", ""}, "binary.golden": {"a\x00\nb\xff", "a\x00\nc\xfe"},
		"crlf.golden": {"a\r\nb\r\n", "a\r\nc\r\n"}, "newline.golden": {"a", "a\n"},
	}
	for name, contents := range files {
		edit := change.Edit{Path: filepath.Join(opts.Root, name), Format: change.WholeFormat, New: contents[1], Case: name}
		if contents[0] != "" {
			edit.Old = change.Part{Text: contents[0]}.Digest()
			assert.NilError(t, os.WriteFile(edit.Path, []byte(contents[0]), 0o666))
		}
		assert.NilError(t, store.Save(&edit))
	}
	r, all := load(t, opts)
	patch, err := r.Patch(all)
	assert.NilError(t, err)
	apply := exec.CommandContext(t.Context(), "git", "-c", "core.autocrlf=false", "apply")
	apply.Dir, apply.Stdin = opts.Root, bytes.NewReader(patch)
	out, err := apply.CombinedOutput()
	assert.NilError(t, err, "%s\n%s", out, patch)
	for name, contents := range files {
		assert.Equal(t, read(t, opts.Root, name), contents[1])
	}
}

// Whatever a directory from elsewhere says, accepting all of it changes only expectations.
func FuzzUntrustedChange(f *testing.F) {
	for _, name := range []string{"plain", "flips", "logo"} {
		content, err := os.ReadFile(filepath.Join(sample, "pending", name+".json"))
		assert.NilError(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		opts := copySample(t, asItIs)
		assert.NilError(t, os.WriteFile(filepath.Join(opts.Dir, "plain.json"), content, 0o666))
		r, err := review.Load(opts)
		if err != nil {
			return
		}
		for _, g := range r.Groups {
			accepted, _ := r.Accept(g.Changes) // a name may be one that the system refuses
			for _, c := range accepted {
				ext := filepath.Ext(c.File)
				assert.Assert(t, filepath.IsLocal(c.File) && (ext == ".golden" || ext == beside.Ext), c.File)
			}
		}
		assert.Equal(t, read(t, opts.Root, "testdata", "x.tri"), read(t, sample, "checkout", "testdata", "x.tri"))
	})
}
